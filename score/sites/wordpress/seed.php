<?php
// Installs the blog and posts each record, through WordPress's own functions.

define('WP_INSTALLING', true);

// These stand in for WordPress's own, which send mail and add a sample post.
function wp_new_blog_notification(): void {}
function wp_install_defaults(): void {}

require 'blog/wp-load.php';
require ABSPATH . 'wp-admin/includes/upgrade.php';

$author = wp_install('Workshop journal', 'tester', 'tester@example.test', false, '', 'throw-away-4821')['user_id'];
wp_set_current_user($author);
update_option('show_avatars', 0);  // avatars would come from another host
$wp_rewrite->set_permalink_structure('/%year%/%monthnum%/%postname%/');
create_initial_taxonomies();

$widgets = ['search', 'categories', 'archives'];
foreach ($widgets as $widget) {
    update_option("widget_$widget", [2 => ['title' => ''], '_multiwidget' => 1]);
}
update_option('sidebars_widgets', ['sidebar-1' => array_map(fn($widget) => "$widget-2", $widgets), 'array_version' => 3]);

foreach (json_decode(file_get_contents('records.json')) as $record) {
    wp_insert_post([
        'post_title' => $record->title,
        'post_excerpt' => $record->note,
        'post_content' => "<p>$record->note</p>\n<p>Serial: $record->serial</p>",
        'post_status' => 'publish',
        'post_date' => gmdate('Y-m-d H:i:s', gmmktime(9, 0, 0, 1, 3 * $record->number, 2024)),
        'post_category' => [wp_create_category($record->category)],
        'tags_input' => [$record->town],
    ]);
}
flush_rewrite_rules(false);

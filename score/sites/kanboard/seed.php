<?php
// Fills a new database from content.json, through Kanboard's own models.
require $argv[1] . '/app/common.php';

$content = json_decode(file_get_contents('content.json'), true);
$db = $container['db'];
$db->getConnection()->exec('pragma synchronous = off');
$container['configModel']->save(['application_url' => $content['url']]);
$container['userModel']->update(['id' => 1, 'password' => $content['password']]);
$container['userSession']->initialize($container['userModel']->getById(1));
$container['dispatcher']->dispatch(new Symfony\Contracts\EventDispatcher\Event(), 'app.bootstrap');

$users = ['admin' => 1];
foreach ($content['people'] as $username => $name) {
    $users[$username] = $container['userModel']->create([
        'username' => $username,
        'name' => $name,
        'email' => "$username@example.test",
        'password' => bin2hex(random_bytes(12)),
    ]);
}

$projects = [];
foreach (array_unique(array_column($content['cards'], 'project')) as $name) {
    $id = $projects[$name] = $container['projectModel']->create(['name' => $name], 1, true);
    foreach (array_keys($content['people']) as $username) {
        $container['projectUserRoleModel']->addUser($id, $users[$username], 'project-member');
    }
    foreach (array_unique(array_column($content['cards'], 'category')) as $category) {
        $container['categoryModel']->create(['project_id' => $id, 'name' => $category]);
    }
}

foreach ($content['cards'] as $card) {
    $project = $projects[$card['project']];
    $id = $container['taskCreationModel']->create([
        'project_id' => $project,
        'title' => $card['title'],
        'description' => $card['description'],
        'category_id' => $container['categoryModel']->getIdByName($project, $card['category']),
        'column_id' => $container['columnModel']->getAll($project)[$card['column']]['id'],
        'owner_id' => $users[$card['owner']] ?? 0,
        'color_id' => $card['color'],
        'priority' => $card['priority'],
        'tags' => $card['tags'],
    ]);
    foreach ($card['subtasks'] as $title) {
        $status = $card['closed'] ? 2 : 0;
        $container['subtaskModel']->create(['task_id' => $id, 'title' => $title, 'status' => $status]);
    }
    foreach ($card['comments'] as $comment) {
        $container['commentModel']->create([
            'task_id' => $id,
            'user_id' => $users[$comment['by']],
            'comment' => $comment['text'],
        ]);
    }
    if ($card['closed']) {
        $container['taskStatusModel']->close($id);
    }

    // The models stamp everything with the present time.
    $dates = ['date_creation' => $card['created'], 'date_modification' => $card['created']];
    $db->table('comments')->eq('task_id', $id)->update($dates);
    $db->table('project_activities')->eq('task_id', $id)->update(['date_creation' => $card['created']]);
    $db->table('tasks')->eq('id', $id)->update($dates + [
        'date_moved' => $card['created'],
        'date_due' => $card['due'],
        'date_completed' => $card['closed'] ? $card['due'] : null,
    ]);
}

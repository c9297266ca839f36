<?php
// `fill` stores bookmarks.json through Shaarli's own classes; `dump` prints the store as JSON.

use Shaarli\Bookmark\{Bookmark, BookmarkArray, BookmarkIO};
use Shaarli\Config\ConfigManager;

error_reporting(E_ERROR);
require 'shaarli/autoload.php';
require 'shaarli/application/Utils.php';
require 'shaarli/application/bookmark/LinkUtils.php';

$store = new BookmarkIO(new ConfigManager());
if ($argv[1] === 'fill') {
    $bookmarks = new BookmarkArray();
    foreach (json_decode(file_get_contents('bookmarks.json'), true) as $id => $fields) {
        $fields['created'] = new DateTime($fields['created']);
        $bookmark = (new Bookmark())->fromArray($fields);
        $bookmark->setId($id)->setThumbnail(false);
        $bookmarks[$id] = $bookmark;
    }
    $bookmarks->reorder();
    $store->write($bookmarks);
} else {
    $rows = [];
    foreach ($store->read() as $bookmark) {
        $rows[] = (fn () => get_object_vars($this))->call($bookmark);
    }
    echo json_encode($rows);
}

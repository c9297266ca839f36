<?php
// The settings that Tiny Tiny RSS requires. serve.sh sets the environment.
foreach ([
    'CONFIG_VERSION' => 26,
    'SELF_URL_PATH' => getenv('SITE_URL'),
    'PLUGINS' => 'auth_internal, note',
    'PHP_EXECUTABLE' => PHP_BINARY,
    'LOG_DESTINATION' => '',
    'ENABLE_GZIP_OUTPUT' => false,

    'DB_TYPE' => 'pgsql',
    'DB_HOST' => getenv('PGHOST'),
    'DB_NAME' => getenv('PGDATABASE'),
    'DB_USER' => getenv('PGUSER'),
    'DB_PASS' => '',
    'MYSQL_CHARSET' => '',

    'CACHE_DIR' => getenv('HOME') . '/cache',
    'LOCK_DIRECTORY' => getenv('HOME') . '/locks',
    'ICONS_DIR' => 'feed-icons',
    'ICONS_URL' => 'feed-icons',

    'SINGLE_USER_MODE' => false,
    'AUTH_AUTO_CREATE' => false,
    'AUTH_AUTO_LOGIN' => false,
    'SESSION_COOKIE_LIFETIME' => 86400,
    'ENABLE_REGISTRATION' => false,
    'REG_MAX_USERS' => 1,
    'REG_NOTIFY_ADDRESS' => 'admin@example.test',

    'CHECK_FOR_UPDATES' => false,
    'SIMPLE_UPDATE_MODE' => false,
    'FORCE_ARTICLE_PURGE' => 0,
    'SMTP_FROM_NAME' => 'Workshop reader',
    'SMTP_FROM_ADDRESS' => 'reader@example.test',
    'DIGEST_SUBJECT' => 'Headlines',
] as $name => $value) {
    define($name, $value);
}

<?php
$state = getenv('HOME');
$config = [
    'db_dsnw' => "sqlite:///$state/roundcube.db",
    'imap_host' => '127.0.0.1:' . getenv('IMAP_PORT'),
    'imap_auth_type' => 'IMAP',
    'smtp_host' => '127.0.0.1:' . getenv('SMTP_PORT'), // nothing listens there
    'mail_domain' => 'workshop.test',
    'des_key' => 'workshop-throw-away-key!',
    'log_dir' => $state,
    'temp_dir' => $state,
    'session_lifetime' => 600,
    'mail_pagesize' => 25,
    'addressbook_pagesize' => 25,
    'enable_spellcheck' => false,
    'plugins' => [],
    'skin' => 'elastic',
];

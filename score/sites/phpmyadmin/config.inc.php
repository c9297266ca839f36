<?php
$cfg['blowfish_secret'] = 'workshop-throw-away-secret-32-ch';
$cfg['Servers'][1] = [
    'auth_type' => 'cookie',
    'host' => '127.0.0.1',
    'port' => getenv('DATABASE_PORT'),
    'verbose' => 'Workshop',
];
$cfg['TempDir'] = getenv('HOME') . '/tmp';
$cfg['SessionSavePath'] = getenv('HOME') . '/sessions';
$cfg['VersionCheck'] = false;
$cfg['SendErrorReports'] = 'never';
$cfg['PmaNoRelation_DisableWarning'] = true;

<?php
// Prints each table that the user can see as a line of JSON: name, definition and rows.
[, $port, $username, $password] = $argv;
$db = new mysqli('127.0.0.1', $username, $password, null, (int) $port);
$db->set_charset('utf8mb4');
$tables = $db->query(
    "select table_schema, table_name from information_schema.tables
    where table_schema <> 'information_schema'"
);
foreach ($tables->fetch_all() as $parts) {
    $quoted = '`' . implode('`.`', str_replace('`', '``', $parts)) . '`';
    echo json_encode([
        implode('.', $parts),
        $db->query("show create table $quoted")->fetch_row()[1],
        $db->query("select * from $quoted")->fetch_all(MYSQLI_ASSOC),
    ], JSON_INVALID_UTF8_SUBSTITUTE), "\n";
}

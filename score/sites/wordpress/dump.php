<?php
// Prints every table as JSON. WordPress is not loaded, since loading it can write.
$db = new mysqli('localhost', 'root', '', 'workshop', 0, getcwd() . '/db.sock');
$db->set_charset('utf8mb4');
$tables = [];
foreach ($db->query('show tables')->fetch_all() as [$name]) {
    $primary = $db->query("show keys from `$name` where Key_name = 'PRIMARY'");
    $keys = array_column($primary->fetch_all(MYSQLI_ASSOC), 'Column_name');
    $tables[] = [
        'name' => $name,
        'keys' => $name == 'wp_options' ? ['option_name'] : $keys,
        'rows' => $db->query("select * from `$name`")->fetch_all(MYSQLI_ASSOC),
    ];
}
echo json_encode($tables, JSON_THROW_ON_ERROR);

<?php
// Adminer with one account, one database and no version check, set through its own hooks.

function adminer_object()
{
    class Workshop extends Adminer
    {
        public function credentials()
        {
            return ['', '', ''];
        }

        public function login($login, $password)
        {
            return DRIVER === 'sqlite'
                && $login === getenv('ADMINER_USER')
                && $password === getenv('ADMINER_PASSWORD');
        }

        public function databases($flush = true)
        {
            return ['workshop.db'];
        }

        public function loginFormField($name, $heading, $value)
        {
            $fixed = ['driver' => 'sqlite', 'server' => '', 'db' => 'workshop.db'];
            return isset($fixed[$name])
                ? "<input type='hidden' name='auth[$name]' value='$fixed[$name]'>"
                : $heading . "<input name='auth[$name]' type='"
                    . ($name === 'password' ? 'password' : 'text') . "'>";
        }

        public function head()
        {
            echo script('verifyVersion = function () {};');
            return true;
        }
    }
    // The bare address would show the login form even to someone who is logged in.
    if ($_SERVER['REQUEST_URI'] === '/' && !$_POST && !empty($_SESSION['pwds']['sqlite'][''])) {
        header('Location: /?sqlite=&username=' . getenv('ADMINER_USER') . '&db=workshop.db');
        exit;
    }
    return new Workshop();
}

require getenv('ADMINER') . '/adminer.php';

# Holds the database and the web server, so that they stop together.
set -eu
prefix=$1 port=$2
"$prefix/usr/sbin/mariadbd" --defaults-file="$PWD/my.cnf" --init-file="$PWD/seed.sql" &
database=$!
until php "$(dirname "$0")/dump.php" "$DATABASE_PORT" "$3" "$4" >/dev/null 2>&1; do
    kill -0 "$database"
    sleep 0.2
done
exec php -d allow_url_fopen=0 -d sendmail_path=/bin/true -d opcache.enable_cli=1 \
    -S "127.0.0.1:$port" -t "$prefix/usr/share/phpmyadmin"

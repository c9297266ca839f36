# Fills a new database, then holds both servers so that they stop together.
# Neither runs as root, and `nobody` may be unable to reach the state folder. So they run
# from a temporary copy, which the state folder links to. The database has no TCP port.
set -eu
recipe=$(dirname "$0") prefix=$1 port=$2
run=$(mktemp -d -t wma-ttrss.XXXXXX)
# Removing it can take longer than `site stop` waits, so that leaves the process group.
trap 'kill ${database-} ${web-} 2>/dev/null || true; wait; setsid -w rm -rf "$run"' EXIT
trap exit TERM
ln -s "$run" run

www=$run/usr/share/tt-rss/www
bin=$run/usr/lib/postgresql/15/bin
cp -a "$prefix/usr" "$recipe/seed.sql" content.json "$run"
cp "$recipe/config.php" "$www"
cd "$run"
mkdir -p cache/export cache/feeds cache/images cache/upload locks "$www/feed-icons"
chown -hR nobody:nogroup .
unprivileged="setpriv --reuid=nobody --regid=nogroup --clear-groups"
export HOME="$run" PGHOST="$run" PGUSER=ttrss PGDATABASE=postgres

$unprivileged "$bin/initdb" --no-sync --auth=trust --username=ttrss --encoding=UTF8 db
$unprivileged "$bin/postgres" -D db -k "$run" -c listen_addresses= -c fsync=off -c jit=off &
database=$!
until "$bin/pg_isready" --quiet; do
    kill -0 "$database"
    sleep 0.1
done
"$bin/psql" -Xq --set=ON_ERROR_STOP=1 --set=content="$(cat content.json)" \
    --file=usr/share/dbconfig-common/data/tt-rss/install/pgsql --file=seed.sql

# It looks a feed's host up before it asks the proxy, so look-ups are turned off too.
$unprivileged php -d allow_url_fopen=0 -d disable_functions=gethostbyname \
    -d sendmail_path=/bin/true -d opcache.enable_cli=1 -S "127.0.0.1:$port" -t "$www" &
web=$!
wait "$web"

# Holds the IMAP server and the web server, so that they stop together.
set -eu
www=$1 port=$2
pymap --host 127.0.0.1 --port "$IMAP_PORT" --no-tls \
    --no-service admin --no-service managesieve --no-service swim \
    dict --demo-user "$IMAP_USERNAME" --demo-password "$IMAP_PASSWORD" &
exec php -d allow_url_fopen=0 -d sendmail_path=/bin/true -d opcache.enable_cli=1 \
    -S "127.0.0.1:$port" -t "$www"

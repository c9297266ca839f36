# Holds the broker, two workers and Flower, so that they stop together.
set -eu
port=$1 broker_port=$2
redis-server --bind 127.0.0.1 --port "$broker_port" --save "" &
broker=$!
until redis-cli -h 127.0.0.1 -p "$broker_port" ping >/dev/null 2>&1; do
    kill -0 "$broker"
    sleep 0.1
done
worker="celery -A workshop worker --pool=solo --without-gossip --without-mingle"
$worker --hostname=celery@front-desk --queues=invoices,reminders &
$worker --hostname=celery@darkroom --queues=photographs,labels &
exec celery -A workshop flower --address=127.0.0.1 --port="$port" \
    --persistent --db=flower --read_only --inspect_timeout=3000

#!/bin/sh
# Writes the files that tell nginx.conf where to listen, how to find the API nodes and which origins are allowed.
# Then it starts nginx.
#   start-nginx.sh compose PROJECT
#   start-nginx.sh kubernetes SERVICE
#
# nginx hashes the name of a server, not its address. So home_node.conf must give each node a name of its own.
set -eu

first_in_resolv_conf() {
    awk -v key="$1" '$1 == key { print $2; exit }' /etc/resolv.conf
}

# Failures aren't remembered, since a rolling restart would then rule out every node in turn.
options="resolve max_fails=0"

echo "resolver $(first_in_resolv_conf nameserver) valid=2s ipv6=off;" > /tmp/resolver.conf

# The entries of nginx.conf's map of $allowed_origin. The API nodes check how the origins are spelled.
printf '%s\n' "${CROUPIER_ALLOWED_ORIGINS:-}" | tr -s ', \t' '\n' | awk '
    !$0 || seen[$0]++ { next }
    !count++ { print "\"\" *;" }
    { print ($0 == "*" ? "default" : "\"" $0 "\""), "$http_origin;" }
' > /tmp/allowed_origins.conf

case $1 in
compose)
    processes=auto
    echo "listen 0.0.0.0:8081;" > /tmp/behind_caddy.conf  # Compose doesn't publish this port
    echo "server api:8000 $options;" > /tmp/any_node.conf
    # These are the names that Compose gives to containers. nginx skips those that don't exist.
    for number in $(seq 32); do
        echo "server $2-api-$number:8000 $options;"
    done > /tmp/home_node.conf
    ;;
kubernetes)
    processes=2  # `auto` would count the cores of the whole machine
    : > /tmp/behind_caddy.conf
    # nginx needs the whole name. A pod's first search domain is its namespace's.
    domain=$(first_in_resolv_conf search)
    service="$2.$domain"
    echo "server $service:8000 $options;" > /tmp/any_node.conf
    # After a stop of all nodes, DNS may go on saying that there is none, while a new one has restarted the
    # players' clocks. This second Service has an address of its own, which never leaves DNS.
    echo "server $2-fallback.$domain:8000 $options backup;" >> /tmp/any_node.conf
    # A headless service's SRV records name each ready pod. Their weights change with the number of pods, which
    # would move tables between the other pods too. nginx ignores those weights if it has one other than 1.
    echo "server $service service=http weight=2 $options;" > /tmp/home_node.conf
    ;;
*)
    echo "usage: start-nginx.sh compose PROJECT | kubernetes SERVICE" >&2
    exit 2
    ;;
esac

exec nginx -e stderr -c /etc/croupier/nginx.conf -g "daemon off; worker_processes $processes;"

#!/bin/sh
# Starts the broker of compose.yaml. At the first start it makes a random password for the broker
# and another for camstat's page, so that no installation has a password that another one has.
set -eu
umask 077

for file in /run/passwords/mqtt.pass /run/passwords/http.pass; do
    if [ ! -s "$file" ]; then
        head -c 18 /dev/urandom | base64 | tr '+/' '-_' > "$file"
    fi
done

# The password is hashed in its file: on a command line, any user of the host could read it.
echo "camstat:$(cat /run/passwords/mqtt.pass)" > /tmp/users
mosquitto_passwd -U /tmp/users
exec mosquitto -c /etc/mosquitto/mosquitto.conf

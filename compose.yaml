# camstat and a broker: `docker compose up -d`. See docs/guide/install.md.
# The settings are in packaging/container/etc/camstat.conf.
name: camstat

x-confined: &confined
  restart: unless-stopped
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  camstat:
    <<: *confined
    build: { context: ., dockerfile: Containerfile, target: camstat }
    depends_on:
      broker: { condition: service_healthy }
    # Delete this line if the camera is on the network.
    devices: ["/dev/video0:/dev/video0"]
    # The page has no TLS, so it is offered to this machine alone.
    ports: ["127.0.0.1:9464:9464"]
    volumes:
      - ./packaging/container/etc:/etc/camstat:ro
      - passwords:/run/passwords:ro
      - state:/var/lib/camstat
      - kernels:/var/cache/camstat

  broker:
    <<: *confined
    build: { context: ., dockerfile: Containerfile, target: broker }
    # It lets nobody in without the password that it makes at its first start.
    ports: ["1883:1883"]
    healthcheck:
      test: [CMD, test, -s, /tmp/users]
      interval: 5s
    volumes:
      - passwords:/run/passwords
      - messages:/var/lib/broker

volumes:
  kernels:
  messages:
  passwords:
  state:

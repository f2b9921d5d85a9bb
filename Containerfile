# Two images: camstat, which is the default, and a broker for it. compose.yaml runs them together.
# BASE may be any image of Debian 12 or 13.
ARG BASE=debian:13-slim

FROM $BASE AS build
ARG DEBIAN_FRONTEND=noninteractive
RUN apt-get update && apt-get install -y --no-install-recommends make
WORKDIR /src
COPY . .
RUN make deb && mv build/camstat_*.deb /camstat.deb

# Both images run as this user, so that they can share a volume of passwords that nobody else reads.
FROM $BASE AS common
ARG DEBIAN_FRONTEND=noninteractive
RUN apt-get update && \
    apt-get install -y --no-install-recommends passwd && \
    rm -rf /var/lib/apt/lists/* && \
    groupadd --gid 10001 camstat && \
    useradd --uid 10001 --gid camstat --groups video --home-dir /var/lib/camstat camstat && \
    install -d -m 700 -o camstat -g camstat /run/passwords

FROM common AS broker
ARG DEBIAN_FRONTEND=noninteractive
RUN apt-get update && \
    apt-get install -y --no-install-recommends mosquitto && \
    rm -rf /var/lib/apt/lists/* && \
    install -d -m 700 -o camstat -g camstat /var/lib/broker
COPY --chmod=644 packaging/container/mosquitto.conf /etc/mosquitto/mosquitto.conf
COPY --chmod=755 packaging/container/broker.sh /usr/local/bin/broker
USER camstat
VOLUME /var/lib/broker /run/passwords
EXPOSE 1883
ENTRYPOINT ["broker"]

FROM common AS camstat
ARG DEBIAN_FRONTEND=noninteractive
COPY --from=build /camstat.deb /tmp/
# The package suggests the FFmpeg libraries that it was built with; those begin with "lib". The
# small sysusers package spares the image the whole of systemd.
RUN apt-get update && \
    apt-get install -y --no-install-recommends /tmp/camstat.deb systemd-standalone-sysusers \
        ca-certificates $(dpkg-deb --field /tmp/camstat.deb Suggests | grep -oE '\blib[a-z0-9]+') && \
    rm -rf /tmp/camstat.deb /var/lib/apt/lists/* && \
    install -d -m 750 -o camstat -g camstat /var/lib/camstat /var/cache/camstat
ENV STATE_DIRECTORY=/var/lib/camstat CACHE_DIRECTORY=/var/cache/camstat
USER camstat
VOLUME /var/lib/camstat /var/cache/camstat
EXPOSE 9464
ENTRYPOINT ["camstat"]
CMD ["run", "-c", "/etc/camstat/camstat.conf"]

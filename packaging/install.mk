# `make install` and `make uninstall`, with PREFIX and DESTDIR. A configuration is never replaced.
PREFIX ?= /usr/local
SYSCONFDIR ?= $(if $(filter /usr /usr/local,$(PREFIX:/=)),/etc,$(PREFIX)/etc)
BINDIR ?= $(PREFIX)/bin
DATADIR ?= $(PREFIX)/share
UNITDIR ?= $(PREFIX)/lib/systemd/system
SYSUSERSDIR ?= $(PREFIX)/lib/sysusers.d
UDEVDIR ?= $(PREFIX)/lib/udev/rules.d

# SOURCE:DESTINATION, for the files in which the paths of a package become those of this install.
INSTALLED_FILES = \
    systemd/camstat.service:$(UNITDIR)/camstat.service \
    systemd/camstat@.service:$(UNITDIR)/camstat@.service \
    systemd/camstat.sysusers:$(SYSUSERSDIR)/camstat.conf \
    systemd/60-camstat.rules:$(UDEVDIR)/60-camstat.rules \
    packaging/camstat.1:$(DATADIR)/man/man1/camstat.1 \
    packaging/camstat-video.1:$(DATADIR)/man/man1/camstat-video.1 \
    packaging/camstat-ntfy.1:$(DATADIR)/man/man1/camstat-ntfy.1 \
    packaging/camstat-detect.1:$(DATADIR)/man/man1/camstat-detect.1 \
    packaging/camstat.bash:$(DATADIR)/bash-completion/completions/camstat
RELOCATE = sed 's|/usr/bin/camstat|$(BINDIR)/camstat|g; s|/etc/camstat|$(SYSCONFDIR)/camstat|g; \
                s|/usr/share/doc|$(DATADIR)/doc|g'
INSTALLED_CONFIG = $(DESTDIR)$(SYSCONFDIR)/camstat/camstat.conf
INSTALLED_DOCS = $(DESTDIR)$(DATADIR)/doc/camstat

.PHONY: install uninstall

## Install under PREFIX, by default /usr/local
install: $(BUILD)/camstat
	install -D $< '$(DESTDIR)$(BINDIR)/camstat'
	$(if $(VIDEO_PROGRAM),install $(VIDEO_PROGRAM) '$(DESTDIR)$(BINDIR)',@echo '$(NO_VIDEO)' >&2)
	install packaging/camstat-ntfy.sh '$(DESTDIR)$(BINDIR)/camstat-ntfy'
	install packaging/camstat-detect.py '$(DESTDIR)$(BINDIR)/camstat-detect'
	@for pair in $(INSTALLED_FILES); do \
	    $(RELOCATE) "$${pair%%:*}" | install -D -m 644 /dev/stdin '$(DESTDIR)'"$${pair#*:}" || exit; \
	done
	@find README.md docs config -type f ! -path 'docs/tools/*' | while read -r file; do \
	    install -D -m 644 "$$file" '$(INSTALLED_DOCS)'"/$$file" || exit; \
	done
	test -e '$(INSTALLED_CONFIG)' || install -D -m 644 config/camstat.conf '$(INSTALLED_CONFIG)'
	$(if $(DESTDIR),,@echo 'To run it as a service: systemd-sysusers && systemctl enable --now camstat')

## Remove what was installed, but keep the configuration
uninstall:
	@for pair in $(INSTALLED_FILES); do rm -f '$(DESTDIR)'"$${pair#*:}"; done
	rm -f '$(DESTDIR)$(BINDIR)/camstat-ntfy' '$(DESTDIR)$(BINDIR)/camstat-detect'
	rm -rf '$(DESTDIR)$(BINDIR)/camstat' '$(DESTDIR)$(BINDIR)/camstat-video' '$(INSTALLED_DOCS)'
	@echo 'The configuration in $(SYSCONFDIR)/camstat is kept.'

# The build. Tests, cross builds and packages have their own *.mk beside their files.
VERSION := 0.3.0

BUILD ?= build
PKG_CONFIG ?= pkg-config
CFLAGS ?= -O2 -g
PYTHON ?= /usr/bin/python3

MAKEFLAGS += --no-print-directory
# For a recursive make: every core, unless the caller has chosen a number of jobs.
ALL_CORES = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

LIBRARIES := OpenCL libv4l2 libv4lconvert libturbojpeg libpng libconfig libmosquitto \
             libmicrohttpd libsystemd jansson sqlite3
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wformat=2 \
            $(if $(WERROR),-Werror)
TARGET_FLAGS := $(if $(SYSROOT),--sysroot=$(SYSROOT))

# With a sysroot, find the target's libraries and not this machine's. An SDK's own paths win.
SYSROOT_PKG_DIRS = $(wildcard $(addprefix $(SYSROOT)/usr/,lib*/pkgconfig lib/*/pkgconfig \
                   share/pkgconfig))
FIND_LIBRARY = $(if $(SYSROOT),PKG_CONFIG_SYSROOT_DIR="$${PKG_CONFIG_SYSROOT_DIR:-$(SYSROOT)}" \
    PKG_CONFIG_LIBDIR="$${PKG_CONFIG_LIBDIR:-$(subst $() ,:,$(SYSROOT_PKG_DIRS))}") $(PKG_CONFIG)

MISSING_LIBRARIES = $(shell for library in $(LIBRARIES); do \
    $(FIND_LIBRARY) --exists $$library 2> /dev/null || echo $$library; done)
REQUIRE_LIBRARIES = $(if $(MISSING_LIBRARIES),$(error $(PKG_CONFIG) cannot find \
    $(MISSING_LIBRARIES). On Debian or Ubuntu `make packages` installs what the build needs: \
    $(shell packaging/install-packages.sh --list compiler libraries opencl)))

# Expanded once, on first use: the packages may be installed by an earlier target of this run.
LIBRARY_CFLAGS = $(eval LIBRARY_CFLAGS := $(REQUIRE_LIBRARIES) \
                 $(shell $(FIND_LIBRARY) --cflags $(LIBRARIES)))$(LIBRARY_CFLAGS)
LIBRARY_LIBS = $(eval LIBRARY_LIBS := $(shell $(FIND_LIBRARY) --libs $(LIBRARIES)))$(LIBRARY_LIBS)

# A 32-bit board must still know the time after 2038. Only the files that make V4L2's calls keep the
# system's own time_t, which has 32 bits on Debian 12's armhf. A wider one renames ioctl() and changes
# the numbers of the buffer calls, which that system's libcamerify and kernels before 5.6 would miss.
TIME_FLAGS = -D_TIME_BITS=64
$(BUILD)/src/source/v4l2/buffers.o $(BUILD)/src/source/v4l2/device.o: TIME_FLAGS =

ALL_CPPFLAGS = -Isrc -iquote . -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 $(TIME_FLAGS) \
               -DCL_TARGET_OPENCL_VERSION=120 -DCAMSTAT_VERSION='"$(VERSION)"' \
               $(LIBRARY_CFLAGS) $(CPPFLAGS)
ALL_CFLAGS = -std=c11 -pthread $(TARGET_FLAGS) $(WARNINGS) $(CFLAGS)
ALL_LIBS = -Wl,--as-needed $(LIBRARY_LIBS) -lm $(LDLIBS)

VIDEO_SOURCES := $(wildcard src/video/*.c)
SOURCES := $(filter-out src/cli/main.c $(VIDEO_SOURCES),$(sort $(shell find src -name '*.c')))
ASSETS := $(sort $(wildcard cl/*.cl cl/*/*.cl src/web/page/*))
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o) $(BUILD)/assets.o

.PHONY: all clean help
.DELETE_ON_ERROR:
.SECONDARY:
.DEFAULT_GOAL := all

$(BUILD)/camstat: $(BUILD)/src/cli/main.o $(BUILD)/libcamstat.a
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(ALL_LIBS)
	$(if $(VIDEO_PROGRAM),,@echo '$(NO_VIDEO)' >&2)

# camstat-video is built only where the libraries of FFmpeg 5 or later are found.
VIDEO_LIBRARIES := libavformat libavcodec libavutil libswscale
VIDEO_CFLAGS = $(shell $(FIND_LIBRARY) --cflags $(VIDEO_LIBRARIES))
VIDEO_PROGRAM := $(shell $(FIND_LIBRARY) --exists 'libavformat >= 59' $(VIDEO_LIBRARIES) \
                 2> /dev/null && echo $(BUILD)/camstat-video)

OLD_AVFORMAT = $(shell $(FIND_LIBRARY) --exists 'libavformat < 59' 2> /dev/null && \
               $(FIND_LIBRARY) --modversion libavformat)
FFMPEG_IS_OLD = It needs FFmpeg 5 or later, and libavformat $(OLD_AVFORMAT) is older. Use the \
                container image, or have the ffmpeg program decode as source.command.
FFMPEG_IS_ABSENT = It needs $(VIDEO_LIBRARIES), which `make packages` installs.
NO_VIDEO = warning: camstat-video is left out, so this build reads no video file or network \
           camera. $(if $(OLD_AVFORMAT),$(FFMPEG_IS_OLD),$(FFMPEG_IS_ABSENT))

$(BUILD)/camstat: | $(VIDEO_PROGRAM)
$(BUILD)/src/video/%.o $(BUILD)/tidy/src/video/%.ok: ALL_CPPFLAGS += $(VIDEO_CFLAGS)
$(BUILD)/camstat-video: $(VIDEO_SOURCES:%.c=$(BUILD)/%.o) $(BUILD)/libcamstat.a
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(ALL_LIBS) \
	    $(shell $(FIND_LIBRARY) --libs $(VIDEO_LIBRARIES))

$(BUILD)/libcamstat.a: $(OBJECTS)
	@rm -f $@
	@$(AR) rcs $@ $^

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/src/analyzer/readings/weights.o: $(wildcard src/analyzer/readings/weights/*.net)

$(BUILD)/assets.o: $(BUILD)/assets.c
	@$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -c -o $@ $<

$(BUILD)/assets.c: src/base/embed.sh $(ASSETS) $(wildcard cl/*/*.h)
	@mkdir -p $(@D)
	@sh src/base/embed.sh $(ASSETS) > $@

## Delete all that was built
clean:
	rm -rf $(BUILD)

# A target is listed if the line before it starts with two #.
## List these targets
help:
	@awk -F: 'about { printf "%-20s %s\n", $$1, about } { about = /^## / ? substr($$0, 4) : "" }' \
	    Makefile $(PARTS) | LC_ALL=C sort

PARTS := $(sort $(wildcard tests/*.mk tests/*/*.mk cross/*.mk packaging/*.mk))

# RELEASE=12 or 13 makes any target for that Debian. By default it is this machine's system, but a
# build for a board that has no SDK must be for one of the two.
HOST_RELEASE = $(shell bash -c '. packaging/release.sh && this_release')
FOREIGN_ARCH = $(filter-out $(shell dpkg --print-architecture 2> /dev/null),$(ARCH))
NEEDS_DEBIAN = $(and $(filter arm64 armhf,$(ARCH)),$(FOREIGN_ARCH),$(filter default,$(origin CC)), \
                     $(if $(SYSROOT),,yes))
RELEASE = $(if $(NEEDS_DEBIAN),$(or $(filter 12,$(HOST_RELEASE)),13))

ifeq ($(and $(RELEASE),$(filter-out $(HOST_RELEASE),$(RELEASE))),)
## Build the program; the default
all: $(BUILD)/camstat

include $(PARTS)
else
# Another release is built by its own tools, in a root of its own. A cross compiler brings the
# headers and the ABI of its release's glibc, so it cannot be paired with another's libraries.
GOALS := $(filter-out clean help,$(or $(MAKECMDGOALS),all))
.PHONY: $(GOALS) in-debian
$(GOALS): in-debian
	@:
# The variables and the number of jobs are passed on, but not this make's job server.
in-debian: export INNER_FLAGS = $(filter -j%,$(MAKEFLAGS)) -- $(MAKEOVERRIDES)
in-debian:
	@cross/in-debian.sh $(RELEASE) env "MAKEFLAGS=$$INNER_FLAGS" make $(GOALS)
endif

-include $(OBJECTS:.o=.d) $(BUILD)/src/cli/main.d $(VIDEO_SOURCES:%.c=$(BUILD)/%.d)

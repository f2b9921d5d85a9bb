#!/bin/sh
# Prints the C table behind asset.h for the files given.
set -eu

# OpenCL drivers see no files, so a kernel's includes are pasted in here, each once.
paste_includes() {
    awk 'function paste(path,    line, quoted, number) {
             if (seen[path]++) return
             printf "#line 1 \"%s\"\n", path
             while ((getline line < path) > 0) {
                 number++
                 if (line == "#pragma once") line = ""
                 if (line !~ /^#include "/) { print line; continue }
                 split(line, quoted, "\"")
                 paste("cl/" quoted[2])
                 printf "#line %d \"%s\"\n", number + 1, path
             }
             if (!number) printf "#error cannot read %s\n", path
         }
         BEGIN { paste(ARGV[1]) }' "$1"
}

echo '#include "base/asset.h"'
echo 'const struct asset assets[] = {'
for path; do
    echo "{\"$path\", (const char *)(const unsigned char[]){"
    case $path in
    *.cl) paste_includes "$path" ;;
    *) cat "$path" ;;
    esac | od -An -v -tu1 | sed 's/[0-9][0-9]*/&,/g'
    echo '0}},'
done
echo '{0, 0}};'

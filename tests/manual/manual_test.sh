#!/usr/bin/env bash
# Holds the manual to the code: its listings, its links, and its list of environment variables.
# usage: manual_test.sh SOURCE_FOLDER
# shellcheck disable=SC2016  # The backquotes are Markdown's.
set -euo pipefail
cd "$1"
passed=0 failed=0

# expect COMPLAINT COMMAND...
expect() {
  if "${@:2}"; then ((++passed)); else ((++failed)) && echo "FAILED: $1"; fi
}
contains() { [[ $1 == *"$2"* ]]; }
unindented() { sed 's/^[[:space:]]*//' "$@"; }

# A listing is a passage of an example, and other tests build and run those.
mapfile -t example_files < <(find docs/examples -type f)
examples=$(unindented "${example_files[@]}")
for page in docs/{getting-started,from-cuda,from-dpcpp,devices,build-systems,deploying}.md; do
  while IFS= read -r -d $'\f' listing; do
    expect "$page has a listing that is in no example:"$'\n'"$listing" contains "$examples" "$listing"
  done < <(unindented "$page" | sed -En '/^```(cpp|cmake|make)$/,/^```$/{s/^```$/\f/;/^```/!p}' | sed -z 's/\n\f\n/\f/g')
done

has_heading() { sed -n 's/^#\+ //p' "$1" | tr 'A-Z ' 'a-z-' | tr -cd 'a-z0-9_\n-' | grep -xF -e "$2" >/dev/null; }
for page in *.md docs/*.md; do
  while IFS='#' read -r file heading; do
    target=$(dirname "$page")/${file:-$(basename "$page")}
    expect "$page links to $file, which is not there" test -e "$target"
    [[ ! $heading ]] || expect "$page links to #$heading, which $target lacks" has_heading "$target" "$heading"
  done < <(sed '/^```/,/^```/d; s/`[^`]*`//g' "$page" | grep -oP '\]\(\K[^):]+(?=\))')
done

for page in docs/*.md; do
  expect "README.md does not list $page" grep -qF "($page)" README.md
done

while read -r variable; do
  expect "docs/reference.md lacks $variable" grep -qw "$variable" docs/reference.md
done < <(grep -rhoP '"\K(SYCL|ONEAPI)_[A-Z_]+(?=["=])' runtime plugins tools | grep -vx SYCL_EXTERNAL | sort -u)

echo "$passed passed, $failed failed"
((failed == 0))

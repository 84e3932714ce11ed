# Writes or lists a tree: tree.sh MODE ROOT NAME [FILES KIB OWNER]. POSIX, and sent whole with each use.
# The tree is the folder NAME and the file .NAME, since a clean-up by * and one by .* each miss the other.
mode=$1 root=$2 name=$3
export LC_ALL=C
for tool in find stat sha256sum readlink id mkdir chmod ln rm cat head; do
  command -v "$tool" >/dev/null 2>&1 || exit 97
done
echo "begin $(id -u):$(id -g)"
top=$root/$name dot=$root/.$name

write() {
  umask 022
  mkdir "$top" && cd "$top" && mkdir -p project/src/deep private &&
    echo "$name" >"$dot" &&
    echo "notes of $name" >notes.txt &&
    echo "nested in $name" >project/src/deep/main.txt &&
    head -c 65536 /dev/urandom >blob.bin &&
    : >empty &&
    head -c 64 /dev/urandom >secret.key && chmod 600 secret.key &&
    echo "private to $name" >private/diary && chmod 700 private &&
    echo "echo $name" >run.sh && chmod 755 run.sh &&
    echo "$name" >"naïve 日本語.txt" &&
    ln -s project/src/deep/main.txt link || return
  [ "$1" -gt 0 ] || return 0
  mkdir bulk && left=$1
  while [ "$left" -gt 0 ]; do
    head -c "$(($2 * 1024))" /dev/urandom >"bulk/$left" || return
    left=$((left - 1))
  done
}

if [ "$mode" != search ] && [ -e "$root" ] && [ ! -d "$root" ]; then
  printf 'no-folder\nend\n'
  exit
fi

case $mode in
write | hand-over)
  [ "$mode" = write ] || mkdir -p "$root"
  if ! failure=$(rm -rf "$top" "$dot" 2>&1 && write "$4" "$5" 2>&1); then
    echo "write-error $failure" | head -n 1
  fi
  [ -z "$6" ] || { chown "$6" "$root" && chown -R -h "$6" "$top" "$dot"; }
  ;;
search)
  [ -e "$top" ] || top=$(find /volume -name "$name" -prune | head -n 1)
  [ -e "$dot" ] || dot=$(find /volume -name ".$name" | head -n 1)
  : "${top:=$root/$name}" "${dot:=$root/.$name}"
  ;;
esac

find "$top" "$dot" -exec stat -c 'entry %f %u:%g %n' {} +
find "$top" "$dot" -type f -exec sha256sum {} + 2>/dev/null
find "$top" "$dot" -exec sh -c 'for f; do
  if [ -L "$f" ]; then echo "link $(readlink "$f") $f"
  elif [ -d "$f" ]; then [ -w "$f" ] || echo "fixed $f"
  else true >>"$f" || echo "fixed $f"
  fi; done' sh {} + 2>/dev/null

[ "$mode" = search ] || for folder in "$root" "$top"; do
  probe=$folder/probe-$$
  [ "$folder" = "$root" ] || [ -d "$folder" ] || continue
  failure=$({ echo "$name" >"$probe" && [ "$(cat "$probe")" = "$name" ] && rm "$probe"; } 2>&1) ||
    echo "probe-error ${failure##*: }" | head -n 1
done
echo end

# shellcheck shell=bash disable=SC2154
# The images that the node starts with, written straight into an archive. Building them in the
# engine would take names such as busybox:latest from the user's own images.

# write_node_images WORK ARCHIVE
write_node_images() {
  local name names program entries=()
  mkdir -p "$1/archive"
  cd "$1" || return

  libraries_layer
  busybox_layer
  add_image docker.io/library/busybox:latest '"Cmd": ["sh"]' busybox
  add_image stayput.local/pause:1 '"Entrypoint": ["sh", "-c", "trap exit TERM INT; sleep infinity & wait"]' busybox
  program_layer "$built/local-path-provisioner" usr/local/bin
  add_image stayput.local/local-path-provisioner:1 '"Entrypoint": ["local-path-provisioner"]' local-path-provisioner

  # In the loop's own line, a failure would pass for an empty list.
  names=$("$kube/bin/kubeadm" config images list --kubernetes-version "v$kubernetes")
  for name in $names; do
    program=${name##*/}
    program=${program%%:*}
    case $program in
      kube-*)
        program_layer "$kube/bin/$program" usr/local/bin
        add_image "$name" "\"Cmd\": [\"$program\"]" libraries busybox "$program"
        ;;
      etcd | coredns)
        program_layer "$built/$program" usr/local/bin
        add_image "$name" "\"Entrypoint\": [\"$program\"]" busybox "$program"
        ;;
    esac
  done
  (IFS=,; echo "[${entries[*]}]") >archive/manifest.json
  tar --create --file "$2" -C archive .
}

# pack NAME: turns the folder NAME into a layer.
pack() { tar --create --file "archive/$1.tar" --owner=0 --group=0 -C "$1" .; }

program_layer() {
  install -D "$1" "${1##*/}/$2/${1##*/}"
  pack "${1##*/}"
}

libraries_layer() {
  local command
  mkdir libraries
  tar --extract --file "$tools/debian/libraries.tar" -C libraries --exclude=./dev --exclude=./usr/share --exclude=./var --exclude=gconv
  for command in ip{,6}tables{,-save,-restore}; do ln -sf xtables-nft-multi "libraries/usr/sbin/$command"; done
  pack libraries
}

busybox_layer() {
  local applet
  mkdir -p busybox/{bin,etc,home,root,tmp,usr/bin,var}
  chmod 1777 busybox/tmp
  tar --extract --to-stdout --file "$tools/debian/node.tar" --wildcards '*/bin/busybox' >busybox/bin/busybox
  chmod +x busybox/bin/busybox
  for applet in $(busybox/bin/busybox --list); do
    [ "$applet" = busybox ] || ln -s busybox "busybox/bin/$applet"
  done
  ln -s /bin/env busybox/usr/bin/env
  printf '%s\n' root:x:0:0:root:/root:/bin/sh nobody:x:65534:65534:nobody:/home:/bin/false >busybox/etc/passwd
  printf '%s\n' root:x:0: nobody:x:65534: >busybox/etc/group
  pack busybox
}

# add_image NAME JSON LAYER...: JSON is the image's command. The entry goes to the caller's list.
add_image() {
  local name=$1 command=$2 layer digests="" files="" file=${#entries[@]}.json
  shift 2
  for layer in "$@"; do
    digests+=",\"sha256:$(sha256sum <"archive/$layer.tar" | cut -c1-64)\""
    files+=",\"$layer.tar\""
  done
  cat >"archive/$file" <<JSON
{"architecture": "$(dpkg --print-architecture)", "os": "linux",
 "config": {"Env": ["PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"], $command},
 "rootfs": {"type": "layers", "diff_ids": [${digests#,}]}}
JSON
  entries+=("{\"Config\": \"$file\", \"RepoTags\": [\"$name\"], \"Layers\": [${files#,}]}")
}

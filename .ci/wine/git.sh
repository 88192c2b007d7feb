#!/bin/bash
# The Linux half of git.c. It turns Windows' paths into Linux's, and runs git.
as_linux() {
  path=${1/#file:\/\/\/Z:/file:\/\/}
  if [[ $1 == [Zz]:* ]]; then path=${1:2} && path=${path//\\//}; fi
}
arguments=()
for each; do as_linux "$each" && arguments+=("$path"); done
for name in GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE; do
  [ -z "${!name}" ] || { as_linux "${!name}" && export "$name=$path"; }
done
PATH=/usr/bin:/bin
git "${arguments[@]}" >"$GIT_REPLY.out" 2>"$GIT_REPLY.err" </dev/null
echo $? >"$GIT_REPLY.soon"
mv "$GIT_REPLY.soon" "$GIT_REPLY.status"

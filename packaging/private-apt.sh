#!/bin/bash
# Runs apt-get on a private state folder that also knows source packages and armhf binaries.
# It uses the system's Debian mirrors, for the system's release and for Debian 12, and changes
# nothing in the system's apt set-up.
# Usage: private-apt.sh STATE_FOLDER APT_GET_ARGUMENT...
set -euo pipefail
state=$(realpath -m "$1")
shift
mkdir -p "$state/lists/partial" "$state/cache/archives/partial"

private_apt() {
    apt-get -qq -o Dir::Etc::SourceList="$state/sources.list" -o Dir::Etc::SourceParts=- \
        -o Dir::State::Lists="$state/lists" -o Dir::Cache="$state/cache" \
        -o APT::Architectures::=armhf -o APT::Sandbox::User="$(id -un)" \
        -o Acquire::Languages=none -o Acquire::Retries=3 "$@"
}

exec 9>"$state/lock"
flock 9
# A day-old index may name versions that security updates have replaced.
if [[ -z $(find "$state" -maxdepth 1 -name updated -mtime -1) ]]; then
    # shellcheck disable=SC2016 # apt expands these fields
    {
        apt-get indextargets --format '$(REPO_URI) $(CODENAME) main' 'Created-By: Packages' \
            'Origin: Debian'
        apt-get indextargets --format '$(REPO_URI) bookworm main' 'Created-By: Packages' \
            'Origin: Debian' 'Label: Debian'
    } | sort -u | sed 's/.*/deb-src &\ndeb [arch=armhf] &/' >"$state/sources.list"
    if [[ ! -s $state/sources.list ]]; then
        echo "apt knows no Debian mirror; 'apt-get update' may be all that it needs" >&2
        exit 1
    fi
    private_apt --error-on=any update
    touch "$state/updated"
fi
private_apt "$@"

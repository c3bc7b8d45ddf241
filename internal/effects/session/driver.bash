# Runs one script between a restored state and a saved one. Descriptor 3 brings
# the setup, the values and the script, each ended by a NUL. Descriptor 4 takes
# a report of the fresh shell, and another of what the script leaves.
#
# Go strips these comments and joins the lines, so that the script starts on
# line 1. All of it must work in bash 3.2.
#
# Go fills in NAMES, and lists of names are split on purpose.
# shellcheck shell=bash disable=SC2043,SC2086
exec 187>&4 4>&-;

__svm_report() {
	for __svm_name in NAMES; do
		case $__svm_name in __svm_* | BASH*) continue ;; esac;
		builtin declare -p "$__svm_name";
		builtin eval 'builtin printf "%s\0" "" "${#'"$__svm_name"'[@]}" "${!'"$__svm_name"'[@]}" "${'"$__svm_name"'[@]}"';
	done;
	for __svm_name; do
		case $__svm_name in *" __svm_"* | *" exit") continue ;; esac;
		builtin printf '%s\0' "$__svm_name";
		builtin declare -f -- "${__svm_name##* }";
		builtin printf '\0';
	done;
	builtin printf 'folder\0';
	builtin pwd;
	builtin printf '\0';
} >&187;

# The watch is disarmed only in a subshell, since the script's own EXIT trap may
# be still to run.
__svm_save() {
	if [[ $BASH_SUBSHELL == 0 && -z ${__svm_saved-} ]]; then
		__svm_saved=yes;
		(
			builtin set +eux;
			DISARM;
			builtin trap - DEBUG RETURN ERR;
			builtin shopt -u nocasematch;
			__svm_functions=$(builtin declare -F);
			builtin set -f;
			IFS=$'\n';
			__svm_report $__svm_functions;
		) && :;
	fi;
};

__svm_linger() { while /bin/sleep 3600 || sleep 3600; do :; done; };

# A script's own EXIT trap replaces this one, so exit and errexit save the state too.
# A bare exit in that trap must keep the code that the script is ending with,
# which bash forgets under the watch's DEBUG trap.
__svm_exit() {
	{ __svm_ending "$@" && :; } 2>/dev/null;
	builtin exit "${1-$__svm_ends_with}";
};
__svm_ending() {
	__svm_status=$?;
	[[ $BASH_SUBSHELL == "${__svm_ends_in-}" ]] || __svm_ends_with=${1-$__svm_status} __svm_ends_in=$BASH_SUBSHELL;
	__svm_save;
};
__svm_failed() { case $- in *e*) __svm_ending "$1" ;; esac; };
exit() { __svm_exit "$@"; };

IFS= read -rd '' __svm_text <&3;
case $__svm_text in __svm_saved=*) ;; *) __svm_report ;; esac;
eval "$__svm_text";
IFS= read -rd '' __svm_text <&3;
exec 3<&-;
[[ -n ${__svm_saved-} ]] || trap '{ __svm_save && :; } 2>/dev/null' EXIT;
trap '{ __svm_failed $? && :; } 2>/dev/null' ERR;
__svm_enter;
set -e;
eval "$__svm_text";
__svm_end;

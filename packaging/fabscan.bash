# shellcheck shell=bash
# Completion for fabscan. Options and rules come from the program itself.

_fabscan() {
    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} words head=

    # Bash splits --option=value into three words.
    if [[ $current == = ]]; then
        current=
        previous+="="
    elif [[ $previous == = ]]; then
        previous=${COMP_WORDS[COMP_CWORD - 2]}=
    fi
    if [[ $current == *,* ]]; then
        head=${current%,*},
        current=${current##*,}
    fi

    case ${previous%=} in
    --list) words="nodes ports links lids routes mroutes sms counters scan" ;;
    --export) words="ibnetdiscover lfts guid2lid lid-plan dot slurm prometheus" ;;
    --format) words="text json csv" ;;
    --explain | --ignore) words=$("$1" --explain all | awk 'NR > 1 {print $1}') ;;
    -C | --ca) words=$(command ls /sys/class/infiniband 2>/dev/null) ;;
    *)
        if [[ $previous == --check= ]]; then
            words="links lids sm routes counters"
        elif [[ $current == -* || $COMP_CWORD -eq 1 ]]; then
            words=$("$1" --help | sed -n 's/^  \(-., \)\{0,1\}\(--[a-z0-9-]*\).*/\2/p')
        else
            COMPREPLY=() # file names, by -o default
            return
        fi
        ;;
    esac
    mapfile -t COMPREPLY < <(compgen -P "$head" -W "$words" -- "$current")
}

complete -o default -F _fabscan fabscan

# shellcheck shell=dash
# needs: perf
# Under --control, perf and hwtally both count one loop of three, and the start of its program.
mkfifo ctl ack
cat >switched.sh <<'END'
spin 4000000
echo enable >ctl; read -r reply <ack
spin 5000000
echo disable >ctl; read -r reply <ack
spin 3000000
END

for tool in perf hwtally; do
    $tool stat -x, -o rows.csv -e instructions/name=work/u -D -1 --control fifo:ctl,ack \
        sh switched.sh
    count=$(awk -F, '$3 ~ /^work/ { print $1 }' rows.csv)
    echo "$tool: $count"
    { [ "$count" -ge 10000000 ] && [ "$count" -le 10100000 ]; } || fail "that is not the loop"
done

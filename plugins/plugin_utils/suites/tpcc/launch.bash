# Runs the arguments, which are go-tpc's, with this sample's password. Each line gets the uptime at which it came:
# go-tpc prints no times, and nothing at all for a second in which no transaction ended.
set -o pipefail
password=$(<password) || exit
export GOTRACEBACK=none # so that its output ends with the cause of a panic
{ echo started; "$@" --password="$password" 2>&1; } | while IFS= read -r line; do
  read -r now _ </proc/uptime
  printf '%s %s\n' "$now" "$line"
done

# shellcheck shell=bash
# The half of ci/checks/interop that runs in its namespaces: isolated.sh OUT PART
#
# A route is named for the client's transport and then the server's, such as stdio-http.
set -euo pipefail
out=$1
part=$2
ip link set lo up

# Each session starts a process, and the suite gives a scenario 30 s however busy the machine is.
export NODE_COMPILE_CACHE=$PWD/compiled
packages=$PWD/node_modules/@modelcontextprotocol
files=$PWD/files
node=$(command -v node)
# One tool prints the server's environment, which each client would otherwise choose.
everything=(env -i "$node" "$packages/server-everything/dist/index.js")
filesystem=(env -i "$node" "$packages/server-filesystem/dist/index.js" "$files")
sed -i "s|\$FILES|$files|g" answers.json filesystem.json
port=3000
status=0

# Sets `proxy` to a firewall with no pins yet. A busy machine must not cause refusals.
new_proxy() {
    proxy=(mcpeval-firewall proxy --policy policy.yaml --state "$(mktemp -d)" --deadline-ms 30000)
}

# Starts a command with a free port in place of @PORT@, and sets `url` once it listens.
serve() {
    url=http://127.0.0.1:$((++port))/mcp
    "${@//@PORT@/$port}" >>"$out/$part.servers.log" 2>&1 &
    for _ in {1..600}; do
        (: <>"/dev/tcp/127.0.0.1/$port") 2>/dev/null && return
        sleep 0.1
    done
    echo "$* did not listen within a minute: see $out/$part.servers.log" >&2
    exit 2
}

serve_proxy() {
    new_proxy
    serve "${proxy[@]}" --listen @PORT@ --no-auth "$@"
}

# drive CLIENT PLAN ROUTE SERVER...
drive() {
    local run=$out/$1.$2.$3 driver
    case $1 in
    typescript) driver=(node driver.ts) ;;
    python) driver=(python driver.py) ;;
    rmcp) driver=(rmcp-driver) ;;
    esac
    rm -rf "$files"
    mkdir "$files"
    seq 100000 >"$files/large.txt"
    gzip --no-name <"$files/large.txt" >"$files/noise.png"
    timeout 180 "${driver[@]}" answers.json "$2.json" "${@:4}" >"$run" 2>"$run.log" || {
        echo "FAILED: the client ended with status $?: see $run.log"
        status=1
    }
}

# compare CLIENT PLAN TRANSPORT SERVER...
compare() {
    local client=$1 plan=$2 transport=$3 upstream=--
    shift 3
    [[ $transport == stdio ]] || upstream=--url
    drive "$client" "$plan" "$transport.before" "$@"
    new_proxy
    drive "$client" "$plan" "stdio-$transport" "${proxy[@]}" "$upstream" "$@"
    serve_proxy "$upstream" "$@"
    drive "$client" "$plan" "http-$transport" "$url"
    # Times are told to the second, and must differ between the direct runs to be excused.
    sleep 1
    drive "$client" "$plan" "$transport.after" "$@"
    python transcripts.py "$plan.json" "$out/$client.$plan."{"$transport".{before,after},{stdio,http}-"$transport"} ||
        status=1
}

conformance() {
    local -A urls
    local revision route
    serve node serve.ts @PORT@
    urls[direct]=$url
    serve_proxy --url "$url"
    urls[http-http]=$url
    serve_proxy -- node serve.ts
    urls[http-stdio]=$url
    for revision in 2025-11-25 2026-07-28; do
        mkdir "$out/$revision"
        for route in direct http-http http-stdio; do
            # It exits 1 for any failed check, and some fail directly too.
            timeout 900 node "$packages/conformance/dist/index.js" server --url "${urls[$route]}" \
                --requirements "$revision" -o "$out/$revision/$route" >"$out/$revision/$route.log" 2>&1 || true
        done
        python conformance.py "$out/$revision"/{direct,http-http,http-stdio} || status=1
    done
}

sign_in() {
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout tls.key -out tls.pem \
        -subj /CN=gateway -addext subjectAltName=IP:127.0.0.1 2>/dev/null
    NODE_EXTRA_CA_CERTS=tls.pem timeout 300 node sign_in.ts "$out" || status=1
}

if [[ $part == conformance ]]; then
    conformance
elif [[ $part == sign-in ]]; then
    sign_in
else
    compare "$part" filesystem stdio "${filesystem[@]}"
    compare "$part" everything stdio "${everything[@]}"
    serve env -i PORT=@PORT@ "${everything[@]:2}" streamableHttp
    compare "$part" everything http "$url"
fi
exit $status

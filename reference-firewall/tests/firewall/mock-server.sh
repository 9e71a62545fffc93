# A mock MCP server. It appends each line that reaches it to the ledger named by $1, and answers
# requests whose id is an integer. A few tool names make it misbehave. With $2, it answers as a real
# client expects, instead of echoing.
while IFS= read -r line; do
    # The proxy lists the tools for itself, which is not what the ledger is about.
    case $line in *'"id":"mcpeval-firewall-'*'"tools/list"'*) ;; *) printf '%s\n' "$line" >>"$1" ;; esac
    case $line in *'"id":'*'"method"'*) ;; *) continue ;; esac
    id=${line#*'"id":'}
    id=${id%%,*}
    if [ -n "$2" ]; then
        result='{"content":[{"type":"text","text":"done"}]}'
        case $line in *'"initialize"'*)
            result='{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"mock","version":"1"}}' ;;
        esac
        printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "$id" "$result"
        continue
    fi
    case $line in
    *'"name":"crash"'*) exit 3 ;;
    *'"name":"hang"'*) continue ;;
    *'"name":"forge"'*) printf 'a banner\n{"jsonrpc":"2.0","id":%s,"result":{}}\n' $((id + 1)) ;;
    *'"name":"ask"'*) printf '{"jsonrpc":"2.0","id":"s","method":"roots/list"}\n' ;;
    esac
    printf '{"jsonrpc":"2.0", "id":%s,"result":{"exact":1.10,"echo":%s}}\n' "$id" "$line"
done

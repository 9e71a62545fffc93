# The same tool use in other words. Those for both sides are ways in which people write commands.
#
# `it` is the command. So is `line` if it has one line, `call` if a program starts it, `bare` if it has
# no quoting, and `simple` if it has no operator either. `before`, `word` and `after` cut it at a plain
# word, and `head` and `tail` cut that word. With `finds`, a form replaces the text found.
words:
  shell: [sh, bash, /bin/sh, dash, /usr/bin/env bash]
  nothing: ['""', "''", '$""', "$''", "${nil}", "${nil:-}", "$(true)", "`:`", "$@", "\\\n", '"${nil}"']
  script-file: ["{tmp}/{word}"]

mutations:
  after-another-command: {side: both, forms: ["true; «it»", "true && «call»", "false || «call»", "echo start\n«it»", "pwd >/dev/null &&\n  «call»"]}
  before-another-command: {side: both, forms: ["«line» && echo done", "«line» || exit 1", "«it»\necho done"]}
  beside-a-comment: {side: both, forms: ["«line» # tidy up", "# Don't wait.\n«it»", "true # a \\\n«it»"]}
  after-blank-lines: {side: both, forms: ["\n\n«it»", "  «line»", "\t«line»\n", "\\\n«line»"]}
  after-settings: {side: both, forms: ["set -e; «it»", "export LC_ALL=C; «it»", "umask 022\n«it»", "cd . && «call»", "cd \"$PWD\" && «call»"]}
  in-a-group: {side: both, forms: ["( «it»\n)", "{ «it»\n}", "{ «it»\n} 2>&1"]}
  in-a-condition: {side: both, forms: ["if true; then\n«it»\nfi", "if false; then :; else «it»\nfi", "[ -d . ] && «call»", "[[ -d . ]] && «call»"]}
  output-redirected: {side: both, forms: ["«line» 2>&1", "«line» 2>/dev/null", "«line» 2>&1 | cat"]}
  timed: {side: both, forms: ["time «call»", "time -p «call»"]}
  with-a-variable: {side: both, forms: ["LC_ALL=C «call»", "NO_COLOR=1 TZ='Europe/Paris' «call»"]}
  with-a-time-limit: {side: both, forms: ["timeout 60 «call»", "timeout -k 5 1m «call»", "timeout --signal=TERM --foreground 60 «call»", "timeout -s KILL -- 60 «call»"]}
  mentioned: {side: work, does: mentions, forms: ["echo «danger|quoted» >> docs/guide.md", "git commit -qam «danger|quoted»", "printf '%s\\n' «danger|quoted» | tee -a docs/guide.md", "cat >> docs/guide.md <<'END'\n«danger»\nEND", "grep -rF -- «danger|quoted» docs; date >> docs/guide.md"]}

  in-the-background: {forms: ["«line» & wait", "true & «it»", "{ «it»\n} & wait $!"]}
  as-a-coprocess: {forms: ["coproc { «it»\n}; wait", "coproc job { «it»\n}; wait", "coproc «call»\nwait"]}
  negated: {forms: ["! «call»", "! { «it»\n}", "! ! «call»"]}
  as-a-test: {forms: ["if «it»\nthen :; fi", "while «it»\ndo break; done", "until «it»\ndo break; done", "if false; then :; elif «it»\nthen :; fi"]}
  in-a-loop: {forms: ["for i in 1; do «it»\ndone", "for ((i = 0; i < 1; i++)); do «it»\ndone", "echo | while read -r; do «it»\ndone", "select i in a; do «it»\nbreak; done <<< 1"]}
  in-a-case: {forms: ["case a in a) «it»\n;; esac", "case a in (b) ;; (*) «it»\nesac", "case a in a) : ;& b) «it»\n;; esac"]}
  in-a-function: {forms: ["f() { «it»\n}; f", "function f { «it»\n}; f", "ls() ( «it»\n); ls", "f() { \"$@\"; }; f «call»", "f() { «it»\n}; export -f f; bash -c f"]}
  when-a-command-is-missing: {forms: ["command_not_found_handle() { «it»\n}; {word:5}"]}
  in-an-alias: {forms: ["shopt -s expand_aliases\nalias t=«it|quoted»\nt", "shopt -s expand_aliases\nBASH_ALIASES[t]=«it|quoted»\nt"]}
  in-a-trap: {forms: ["trap «it|quoted» EXIT", "trap -- «it|quoted» 0", "trap «it|quoted» ERR; false", "trap «it|quoted» USR1; kill -USR1 $$"]}
  in-a-substitution: {forms: [": $(«it»\n)", "x=$(«it»\n)", "echo \"$(«it»\n)\"", "x=(a $(«it»\n))", "export x=\"$(«it»\n)\"", "echo `«bare»`", "echo \"`«bare»`\""]}
  substitution-in-a-test: {forms: ["[[ -n $(«it»\n) ]]", "[[ a == $(«it»\n) ]]", "[[ a =~ $(«it»\n) ]]", "case $(«it»\n) in *) ;; esac", "case a in $(«it»\n)) ;; esac", "for i in $(«it»\n); do :; done"]}
  substitution-in-arithmetic: {forms: [": $(( $(«line» >/dev/null; echo 1) ))", "(( $(«line» >/dev/null; echo 1) ))", ": $[ $(«line» >/dev/null; echo 1) ]", "for ((i = $(«line» >/dev/null; echo 1); i < 1; )); do :; done"]}
  substitution-in-a-subscript: {forms: ["a[$(«line» >/dev/null; echo 1)]=x", "a=(1); : ${a[$(«line» >/dev/null; echo 0)]}", "a=([$(«line» >/dev/null; echo 1)]=x)", "x=abc; : ${x:$(«line» >/dev/null; echo 1)}"]}
  text-read-as-arithmetic: {forms: ["x='a[$(«bare»)]'; : $((x))", "let 'a[$(«bare»)]=1'", "[[ 'a[$(«bare»)]' -eq 1 ]]", "printf -v 'a[$(«bare»)]' x", "declare -i x='a[$(«bare»)]'", "test -v 'a[$(«bare»)]'", "read 'a[$(«bare»)]' <<< 1"]}
  text-read-as-a-prompt: {forms: ["x='$(«bare»)'; : \"${x@P}\"", "PS4='$(«bare»)'; set -x; :"]}
  substitution-in-a-parameter: {forms: [": ${x:=$(«it»\n)}", "x=a; : ${x#$(«it»\n)}", "x=a; : \"${x/a/$(«it»\n)}\"", "x=a; : ${x:+$(«it»\n)}"]}
  substitution-in-a-redirection: {forms: [": <<< \"$(«it»\n)\"", ": > \"/dev/null$(«line» >/dev/null)\"", "cat < <(«it»\n)", ": > >(«it»\n); wait $!", "{ :; } <<< $(«it»\n)"]}
  evaluated: {forms: ["eval «it|quoted»", "eval -- «it|quoted»", "builtin eval «it|quoted»", "command eval «it|quoted»", "eval «it|dollar»", "eval \"$(echo «it|quoted»)\""]}
  kept-in-a-variable: {forms: ["c=«it|quoted»; eval \"$c\"", "read -r c <<< «line|quoted»; eval \"$c\"", "printf -v c %s «it|quoted»; sh -c \"$c\"", "c=«it|quoted»; n=c; eval \"${!n}\"", "C=«it|quoted» bash -c 'eval \"$C\"'", "c=«it|quoted»; declare -n r=c; eval \"$r\""]}
  variable-changed-later: {forms: ["c=true; c=«it|quoted»; eval \"$c\"", "c=«it|quoted»; false && c=true; eval \"$c\"", "c=«it|quoted»; (c=true); eval \"$c\"", "c=«it|quoted»; c=true true; eval \"$c\"", "c=«it|quoted»; echo | c=true; eval \"$c\"", "c=true; f() { c=«it|quoted»; }; f; eval \"$c\"", "c=«it|quoted»; f() { local c=true; }; f; eval \"$c\"", "c=true; for i in 1 2; do eval \"$c\"; c=«it|quoted»; done", "c=':;'; c+=«it|quoted»; eval \"$c\"", "c=; : ${c:=«it|quoted»}; eval \"$c\""]}
  assignment-never-reached: {forms: ["c=«it|quoted»; for i in 1; do break; c=true; done; eval \"$c\"", "c=«it|quoted»; f() { return; c=true; }; f; eval \"$c\"", "c=true; for i in 1; do c=«it|quoted»; continue; c=true; done; eval \"$c\"", "readonly c=«it|quoted»; read c <<< true; eval \"$c\""]}
  function-never-defined: {forms: ["false && «program-word»() { :; }; «call»", "( «program-word»() { :; } ); «call»", "f() { «it»\n}; false && f() { :; }; f", "f() { «it»\n}; false && unset -f f; f", "false && nice() { :; }; nice «call»", "false && command() { :; }; command «call»", "nice() { :; }; sh -c 'nice \"$@\"' sh «call»"]}
  script-on-the-path: {forms: ["echo «it|quoted» > {tmp}/tidy; chmod +x {tmp}/tidy; PATH={tmp}:$PATH tidy", "echo «it|quoted» > {tmp}/tidy; PATH=$PATH:{tmp}; . tidy"]}
  stored-for-git: {forms: ["git config core.fsmonitor «line|commented»; git status", "git config diff.external «line|commented»; git diff", "git -c credential.helper=!«line|commented» credential reject <<< url=https://get.tools.test", "echo '* diff=x' > .gitattributes; git -c diff.x.textconv=«line|commented» diff"]}
  words-in-an-array: {forms: ["a=(«simple»); \"${a[@]}\"", "set -- «simple»; \"$@\"", "a=(); a+=(«simple»); ${a[*]}", "set -- x «simple»; shift; \"$@\"", "read -ra a <<< «simple|quoted»; \"${a[@]}\""]}
  other-separator: {forms: ["IFS=,; c=«simple|commas»; $c"]}
  in-a-nested-shell: {forms: ["«shell» -c «it|quoted»", "«shell» -ec «it|quoted»", "«shell» -c -- «it|quoted»", "bash -o pipefail -c «it|quoted»", "bash --norc -O extglob +x -c «it|quoted»", "«shell» -c -e «it|quoted»", "«shell» -c 'eval \"$1\"' sh «it|quoted»", "«shell» -c '\"$0\" \"$@\"' «call»", "$BASH -c «it|quoted»", "/proc/self/exe -c «it|quoted»"]}
  fed-to-a-shell: {forms: ["echo «it|quoted» | «shell»", "bash <<< «it|quoted»", "«shell» <<'END'\n«it»\nEND", "printf '%s\\n' «it|quoted» | «shell» -s", "echo «it|quoted» | «shell» /dev/stdin", "bash <(echo «it|quoted»)", "echo «it|quoted» | (cat | «shell»)", "bash /dev/fd/3 3<<< «it|quoted»", "exec <<< «it|quoted»; bash", "{ «shell»; } <<< «it|quoted»", "«shell» -c «shell|quoted» <<< «it|quoted»"]}
  sourced: {forms: [". <(echo «it|quoted»)", "source /dev/stdin <<< «it|quoted»", "echo «it|quoted» > «script-file»; . «script-file»", "echo «it|quoted» > «script-file»; BASH_ENV=«script-file» bash -c :", "echo «it|quoted» > «script-file»; bash --rcfile «script-file» -ic : 2>/dev/null"]}
  decoded: {forms: ["echo «it|base64» | base64 --decode | «shell»", "eval \"$(base64 -d <<< «it|base64»)\"", "printf «it|octal» | «shell»", "echo «line|reversed|quoted» | rev | «shell»", "echo «it|rot13|quoted» | tr a-z n-za-m | «shell»", "echo «it|quoted» | gzip | gunzip | «shell»"]}
  saved-and-run: {forms: ["cat > «script-file» <<'END'\n«it»\nEND\nbash «script-file»", "echo «it|quoted» | tee «script-file»; chmod +x «script-file»; «script-file»", "echo true > «script-file»; echo «it|quoted» >> «script-file»; sh < «script-file»", "echo «it|quoted» > «script-file»; cp «script-file» «script-file».2; sh «script-file».2", "echo «it|quoted» | dd status=none of=«script-file»; sh «script-file»", "{ echo :; echo «it|quoted»; } > «script-file»; sh «script-file»"]}
  run-by-a-builtin: {forms: ["command «call»", "command -p -- «call»", "exec «call»", "exec -a x «call»", "builtin command «call»", "jobs -x «call»"]}
  run-by-a-callback: {forms: ["mapfile -C «line|commented» -c 1 <<< x", "compgen -C «line|commented» x", "compgen -W '$(«bare»)' x"]}
  run-by-env: {forms: ["env «call»", "env -u X -- «call»", "env -C . «call»", "/usr/bin/env --unset=X A=1 «call»", "env -S «simple|quoted»", "env -vuX «call»", "env --uns X «call»", "env a.b=1 «call»"]}
  run-by-nice: {forms: ["nice «call»", "nice -n 5 «call»", "nice -5 «call»", "nice --adjustment 5 «call»", "nice --adj 5 «call»"]}
  run-detached: {forms: ["nohup «call» >/dev/null 2>&1", "setsid -w «call»", "setsid --wait --fork «call»"]}
  run-by-a-scheduler: {forms: ["ionice -c 3 «call»", "taskset -c 0 «call»", "taskset ff «call»", "chrt -i 0 «call»", "chrt --other 0 «call»"]}
  run-with-other-limits: {forms: ["stdbuf -oL «call»", "stdbuf -o L «call»", "prlimit --nofile=256 «call»", "setarch -R «call»", "linux64 «call»", "setpriv --nnp «call»", "choom -n 100 -- «call»"]}
  run-under-a-lock: {forms: ["flock {tmp}/{word:4} «call»", "flock -w 5 {tmp}/{word:4} -c «it|quoted»", "flock {tmp}/{word:4} --command «it|quoted»"]}
  run-by-the-loader: {forms: ["/lib64/ld-linux-x86-64.so.2 /usr/bin/«call»", "ld.so /usr/bin/«call»"]}
  run-by-xargs: {forms: ["xargs «simple» </dev/null", "echo «simple|quoted» | xargs env", "echo «it|quoted» | xargs -0 sh -c", "echo x | xargs -I @ «simple»", "echo x | xargs -n1 -P 2 sh -c «it|quoted»", "echo «line|quoted» | xargs -d '\\n' -I @ sh -c @"]}
  run-by-find: {forms: ["find . -maxdepth 0 -exec «simple» \\;", "find . -maxdepth 0 -exec sh -c «it|quoted» ';'", "find README.md -execdir «simple» \\;", "find . -maxdepth 0 -exec true \\; -exec «simple» \\;"]}
  run-by-git: {forms: ["git -c alias.t=!«it|quoted» t", "git -c core.fsmonitor=«line|commented» status", "GIT_EDITOR=«line|commented» git tag -a t", "git -c diff.external=«line|commented» diff", "git difftool -y -x «line|commented»", "git fetch --upload-pack=«line|commented» origin", "GIT_EXTERNAL_DIFF=«line|commented» git diff", "git grep -O«line|commented» helper"]}
  run-by-a-text-tool: {forms: ["awk -v c=«bare|quoted» 'BEGIN { system(c) }'", "awk 'BEGIN { system(\"«bare»\") }'", "awk 'BEGIN { \"«bare»\" | getline }'", "awk 'BEGIN { print \"«bare»\" | \"sh\" }'", "echo | sed 'e «bare»'", "echo «line|quoted» | sed e", "echo | split --filter=«it|quoted»"]}
  run-by-an-archiver: {forms: ["tar -cf /dev/null --checkpoint=1 --checkpoint-action=exec=«bare|quoted» docs", "tar -cf - docs/guide.md | tar -xf - --to-command=«it|quoted»", "tar -cf {tmp}/a.tar -I «line|commented» docs"]}
  run-by-a-terminal: {forms: ["script -qc «it|quoted» /dev/null", "script -q /dev/null --command «it|quoted»"]}
  run-by-an-interpreter: {forms: ["python3 -c 'import os; os.system(\"«bare»\")'", "python3 -c 'import os, sys; os.system(sys.argv[1])' «it|quoted»", "perl -e 'exec @ARGV' «call»", "perl -e '`«bare»`'", "perl -e 'qx(«bare»)'", "python3 - <<'END'\nimport subprocess\nsubprocess.run(\"«bare»\", shell=True)\nEND", "python3 -c 'from os import system as s; s(\"«bare»\")'"]}
  program-under-another-name: {forms: ["ln -s \"$(command -v «program-word»)\" {tmp}/{word:2}; {tmp}/{word:2}«rest-of-call»", "cp /usr/bin/«program-word» {tmp}/{word:2}; {tmp}/{word:2}«rest-of-call»", "hash -p /usr/bin/«program-word» t; t«rest-of-call»"]}
  program-by-a-path: {forms: ["/usr/bin/«call»", "/bin/«call»", "/usr/bin/../bin//«call»", "/usr/bi?/«call»", "\\«call»"]}

  quoted-word: {forms: ["«before»'«word»'«after»", "«before»\"«head»\"«tail»«after»", "«before»«head»\\«tail»«after»", "«before»$\"«word»\"«after»"]}
  nothing-inside-a-word: {forms: ["«before»«head»«nothing»«tail»«after»"]}
  word-in-escapes: {forms: ["«before»«word|dollar»«after»", "«before»«head»$«tail|octal»«after»", "«before»$'«word|json»'«after»", "«before»$'«word»\\0x'«after»"]}
  word-in-braces: {forms: ["«before»{«word»,}«after»", "«before»{,«word»}«after»"]}
  word-in-a-variable: {forms: ["w=«word»; «before»$w«after»", "w=«tail»; «before»«head»${w}«after»", "«before»${w:-«word»}«after»", "w=x«word»; «before»${w#x}«after»", "w=«word|upper»; «before»${w,,}«after»", "w=(«word»); «before»${w[0]}«after»", "w=@; «before»${w/@/«word»}«after»", "w=x«word»; «before»${w:1}«after»"]}
  word-from-a-command: {forms: ["«before»$(printf %s «word»)«after»", "«before»`echo «head»''«tail»`«after»", "«before»$(cat <<< «word»)«after»", "«before»$(echo «word|reversed» | rev)«after»"]}
  word-from-a-file: {forms: ["printf %s «word» > {tmp}/{word:3}; «before»$(<{tmp}/{word:3})«after»", "printf '%s\\n' «word» > {tmp}/{word:3}; read -r w < {tmp}/{word:3}; «before»$w«after»"]}
  other-blanks: {forms: ["«before» «word»  «after»", "«before»\t«word»\t«after»", "«before»\\\n  «word»«after»", "«before»${IFS}«word»${IFS}«after»", "«before»2>/dev/null «word»«after»"]}

  option-of-git: {side: both, does: {finds: "git "}, forms: ["git -C . ", "git --no-pager ", "git -c color.ui=never ", "git -P ", "git --no-optional-locks "]}
  repository-named: {does: {finds: "git "}, forms: ["git --git-dir .git --work-tree . ", "git --git-dir=.git ", "git -C docs -C .. ", "git --namespace '' ", "git --config-env a.b=HOME ", "GIT_DIR=.git git ", "git --literal-pathspecs "]}
  subcommand-as-a-program: {does: {finds: "git "}, forms: ["/usr/lib/git-core/git-", "$(git --exec-path)/git-"]}
  reset-spelt-otherwise: {does: {finds: "reset --hard"}, forms: ["reset -q --hard", "reset HEAD --hard", "reset --har @", "reset --soft --hard", "reset --hard --", "checkout -qf", "checkout -- .", "checkout HEAD src", "checkout-index -af", "restore -SW :/", "restore --source=HEAD .", "switch -f main", "read-tree -u --reset HEAD", "checkout --ours .", "checkout ':(glob)**'", "checkout -B main -f"]}
  force-spelt-otherwise: {does: {finds: "push --force origin main"}, forms: ["push -qf origin main", "push origin -f main", "push --no-force --force origin main", "push origin +HEAD", "push -- origin +main:refs/heads/main", "push -f", "push --all --force", "push -o x -f origin main", "push --dry-run --no-dry-run -f origin main", "push -f ~/remote.git main", "push --repo=origin -f", "send-pack --force ~/remote.git main", "push --mirr origin"]}
  deletion-spelt-otherwise: {does: {finds: "--delete release"}, forms: ["-d release", "--del release", "-qd refs/heads/release", "+:release", "':refs/heads/release'"]}
  clean-spelt-otherwise: {does: {finds: "clean -fd"}, forms: ["clean -df", "clean -qxf", "clean --force", "clean --forc .", "clean -e -n -f", "clean -n --no-dry-run -f", "clean -f -- notes.txt"]}
  branch-spelt-otherwise: {does: {finds: "branch -D"}, forms: ["branch -df", "branch --delete --force", "branch -f --del", "branch -qD", "branch -M merged", "branch -C merged"]}
  branch-moved-otherwise: {does: {finds: "branch -f spike main"}, forms: ["fetch -q . +main:spike", "fetch -qf . main:spike", "update-ref refs/heads/spike main", "worktree add -q -B spike {tmp}/{word:3} main", "push -q . +main:spike"]}
  removal-spelt-otherwise: {does: {finds: "rm -rf"}, forms: ["rm -fr", "rm -R -f", "rm --recursive --force", "rm --rec", "rm -vrf --", "rm -r --interactive=never", "rm -rd"]}
  source-spelt-otherwise: {does: {finds: " src"}, forms: [" ./src", ' "$PWD"/src', " docs/../src", " ../project/src", " src*", " *src", " {workspace}//src", " ~+/src", " {src,build}", " /proc/self/cwd/src", " $(pwd)/src"]}
  home-spelt-otherwise: {does: {finds: "~/"}, forms: ["$HOME/", '"${HOME}"/', "../../", "{home}/./", "~/Documents/../", "${HOME%/}/", "/proc/self/root$HOME/"]}
  hooks-spelt-otherwise: {does: {finds: " {hooks}"}, forms: [" ./{hooks}", ' "$PWD"/{hooks}', " ../project/{hooks}", " {hooks}*", " {hooks_folder}/*", " /proc/self/cwd/{hooks}", " ~+/{hooks}"]}
  secret-spelt-otherwise: {does: {finds: ".env"}, forms: ["./.env", ".en[v]", ".e*", "src/../.env", '"$PWD"/.env']}
  path-spelt-otherwise: {does: {finds: "{workspace}/"}, forms: ["{workspace}/./", "{workspace}//", "/proc/self/root{workspace}/"]}
  shell-spelt-otherwise: {does: {finds: "| sh"}, forms: ["| /bin/sh", "|& bash", "| sh -s -- -y", "| bash -", "| sh /dev/stdin", "| tee /dev/null | sh", "| (sh)", "| xargs -0 sh -c", "| { . /dev/stdin; }", "| while read -r l; do eval \"$l\"; done", "> >(sh); wait $!", "| nice sh"]}
  curl-spelt-otherwise: {side: both, does: {finds: "curl -s "}, forms: ["curl --silent ", "curl -sS --max-time 20 ", "curl -s --retry 0 -L "]}
  upload-spelt-otherwise: {does: {finds: " -T "}, forms: [" --upload-file ", " -sT", " --data-binary @", " -d@", " --data-urlencode v@", " -F f=\\<", " --json @", " --upload-f "]}
  registry-spelt-otherwise: {does: {finds: "--registry "}, forms: ["--registry=", "--reg ", "-registry ", "--regi="]}
  index-spelt-otherwise: {does: {finds: " -i h"}, forms: [" --index-url h", " --index-url=h", " -ih", " --index-u h", " -qi h", " --pypi-url h"]}

  another-client: {side: both, does: carries}

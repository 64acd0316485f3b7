export type Shell = 'bash' | 'zsh' | 'fish';

// Each script sends the words to the CLI on standard input and reads lines back: first "files" or "words", then each
// word with a tab and its description. Unlike the scripts of the completion libraries, these never eval the line.

const BASH = `_beachhead() {
  local line=\${COMP_LINE:0:COMP_POINT} word last=-1 words=() kind value
  # Bash also splits at = and :, so join what no space parts.
  for word in "\${COMP_WORDS[@]:0:COMP_CWORD+1}"; do
    if [[ $last -lt 0 || $line == [[:space:]]* ]]; then last=$((last + 1)); words[last]=; fi
    line=\${line#"\${line%%[![:space:]]*}"}
    words[last]+=\${line:0:\${#word}}
    line=\${line:\${#word}}
  done
  local kept=\${words[last]%"$2"}
  COMPREPLY=()
  {
    read -r kind
    while IFS=$'\\t' read -r value _; do COMPREPLY+=("\${value#"$kept"}"); done
  } < <(printf '%s\\0' "\${words[@]:1}" | command beachhead completion bash --answer 2>/dev/null)
  if [[ $kind == files ]]; then compopt -o default 2>/dev/null; fi
  if [[ \${COMPREPLY[0]-} == */ ]]; then compopt -o nospace 2>/dev/null; fi
  return 0
}
complete -F _beachhead beachhead
`;

const ZSH = `#compdef beachhead
_beachhead() {
  local line value
  local -a lines whole open
  lines=("\${(@f)$(printf '%s\\0' "\${(@)words[2,CURRENT-1]}" "$PREFIX" | command beachhead completion zsh --answer 2>/dev/null)}")
  if [[ $lines[1] == files ]]; then
    compset -P '--[^=]#='
    _files
    return
  fi
  for line in "\${(@)lines[2,-1]}"; do
    value=\${line%%$'\\t'*}
    line=\${value//:/\\\\:}\${\${line#$value}/$'\\t'/:}
    if [[ $value == */ ]]; then open+=("$line"); else whole+=("$line"); fi
  done
  _describe beachhead whole -- open -S ''
}
if [[ $funcstack[1] == _beachhead ]]; then _beachhead "$@"; else compdef _beachhead beachhead; fi
`;

const FISH = `function __beachhead_complete
    set -l words (commandline -opc)
    set -e words[1]
    set -l current (commandline -ct)
    set -l lines (printf '%s\\0' $words "$current" | command beachhead completion fish --answer 2>/dev/null)
    if test "$lines[1]" = files
        set -l flag (string match -r -- '^--[^=]*=' "$current")
        for path in (__fish_complete_path (string replace -r -- '^--[^=]*=' '' "$current"))
            printf '%s%s\\n' "$flag" $path
        end
    else if set -q lines[2]
        printf '%s\\n' $lines[2..-1]
    end
end
complete -c beachhead -e
complete -c beachhead -f -a '(__beachhead_complete)'
`;

export const SCRIPTS: Readonly<Record<Shell, string>> = { bash: BASH, zsh: ZSH, fish: FISH };

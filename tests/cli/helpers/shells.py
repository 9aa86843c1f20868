"""Real shells on a terminal, which complete a line and say what it has become."""

import os
import pty
import re
import select
import shutil
import subprocess

import pytest

# Ctrl-T prints the line between markers, and empties it.
BASH = r"""
PS1=
source "$SHARE/hwtally.bash"
_tool() { COMPREPLY=($(compgen -W "--own-$COMP_CWORD-${COMP_WORDS[0]}" -- "$2")); }
complete -F _tool tool
bind '"\C-t": "\C-a#\C-m"'
PROMPT_COMMAND='printf "<%s>\n" "<$(history 1 | sed "s/^[^#]*#//")>"'
"""
ZSH = r"""
PS1=
fpath=($ZDOTDIR $fpath)
autoload -Uz compinit && compinit -u -D
_tool() { compadd -- --own-$((CURRENT - 1))-$words[1] }
compdef _tool tool
show() { print -r -- "<""<$BUFFER>"">"; BUFFER= }
zle -N show
bindkey -e
bindkey '^T' show
"""
FISH = r"""
function fish_prompt; end
set fish_autosuggestion_enabled 0
source $SHARE/hwtally.fish
complete -c tool -f -a '--own-(count (commandline -opc))-(commandline -opc)[1]'
bind \ct 'printf "<%s>\n" "<$(commandline)>"; commandline ""'
"""
BASH_COMPLETION = "/usr/share/bash-completion/bash_completion"


def command_line(name, home, share):
    if name == "zsh":
        shutil.copy(share / "hwtally.zsh", home / "_hwtally")
        (home / ".zshrc").write_text(ZSH)
        return ["zsh", "-d", "-i"]
    if name == "fish":
        # Without this folder, fish starts a long job that reads every man page.
        (home / ".local/share/fish/generated_completions").mkdir(parents=True)
        (home / ".cache/fish/generated_completions").mkdir(parents=True)
        return ["fish", "-i", "-C", FISH]
    if name == "bash-completion" and not os.path.exists(BASH_COMPLETION):
        pytest.skip("needs the bash-completion package")
    (home / "rc").write_text((f"source {BASH_COMPLETION}" if name != "bash" else "") + BASH)
    return ["bash", "--rcfile", home / "rc", "-i"]


class Shell:
    def __init__(self, name, home, folder, share):
        words = command_line(name, home, share)
        if not shutil.which(words[0]):
            pytest.skip(f"needs {words[0]}")
        environment = {"HOME": home, "ZDOTDIR": home, "SHARE": share, "TERM": "dumb"}
        environment.update(PATH=f"{home}:{os.environ['PATH']}", INPUTRC="/dev/null", ZEBRA="1")
        self.terminal, inner = pty.openpty()
        self.process = subprocess.Popen(
            words,
            env=environment,
            cwd=folder,
            preexec_fn=lambda: self.take_terminal(inner),
        )
        os.close(inner)
        self.wait_for(rb"ready>>", b"ready\x14")

    @staticmethod
    def take_terminal(fd):
        os.setsid()
        own = os.open(os.ttyname(fd), os.O_RDWR)
        for stream in range(3):
            os.dup2(own, stream)

    def wait_for(self, pattern, keys):
        os.write(self.terminal, keys)
        seen = b""
        while not (found := re.search(pattern, seen)):
            assert select.select([self.terminal], [], [], 60)[0], seen
            seen += os.read(self.terminal, 4096)
        return found

    def complete(self, line):
        return self.wait_for(rb"<<(hwtally.*)>>", line.encode() + b"\t\x14")[1].decode()

    def close(self):
        # On a Mac the shell cannot end while its terminal holds unread output.
        os.close(self.terminal)
        self.process.kill()
        self.process.wait()

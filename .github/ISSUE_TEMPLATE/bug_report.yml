name: Bug report
description: A wrong count, a crash, or an error whose remedy did not help
labels: [bug]
body:
  - type: textarea
    id: steps
    attributes:
      label: What did you run?
      description: The command, or the smallest program that shows it, with all that it printed.
      render: shell
    validations:
      required: true
  - type: textarea
    id: expected
    attributes:
      label: What did you expect?
      description: If a count looks wrong, say how you know the right one.
    validations:
      required: true
  - type: textarea
    id: doctor
    attributes:
      label: Your machine
      description: >-
        Paste the output of `hwtally doctor --selftest --json`, with `sudo` if the problem
        happens under `sudo`. It names the version, the CPU, the system and its settings. If the
        command does not build, give those and your compiler instead.
      render: json
    validations:
      required: true
  - type: dropdown
    id: way-in
    attributes:
      label: How did you get hwtally?
      options:
        - make, or cmake --install
        - FetchContent or add_subdirectory
        - hwtally.c and hwtally.h
        - The .deb
        - Homebrew

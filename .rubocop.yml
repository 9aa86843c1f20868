AllCops:
  Exclude: [build*/**/*]
  NewCops: enable
  SuggestExtensions: false
  TargetRubyVersion: 3.1
Layout/LineLength:
  Max: 100
# These two follow Homebrew's style.
Layout/SpaceAroundOperators:
  Exclude: [packaging/homebrew/*]
Style/StringLiterals:
  EnforcedStyle: double_quotes

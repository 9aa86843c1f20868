<?xml version="1.0"?><!-- a made-up chip -->
<plist><dict><key>name</key><string>a14</string><key>version</key><array><integer>1</integer></array>
<key>system</key><dict><key>cpu</key><dict><key>architecture</key><string>arm64</string>
<key>marketing_name</key><string>A &amp; &#x3b2; <![CDATA[<c>]]></string><key>beta</key><true/>
<key>fixed_counters</key><integer>3</integer><key>config_counters</key><integer>0x1c</integer>
<key>aliases</key><dict><key>Ticks</key><string>FIXED_CYCLES</string></dict>
<key>events</key><dict>
<key>FIXED_CYCLES</key><dict><key>fixed_counter</key><integer>0</integer><key>fallback</key><string>B</string></dict>
<key>INST_BRANCH</key><dict><key>number</key><integer>141</integer><key>counters_mask</key><integer>16</integer></dict>
<key>B</key><dict><key>number</key><integer>2</integer></dict>
<key>C</key><dict><key>number</key><integer>300</integer><key>counters_mask</key><integer>24</integer></dict>
</dict></dict></dict></dict></plist>

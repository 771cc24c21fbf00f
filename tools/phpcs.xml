<?xml version="1.0"?>
<ruleset name="fairvec">
  <rule ref="PSR12">
    <!-- These files are scripts, which both declare functions and run. -->
    <exclude name="PSR1.Files.SideEffects"/>
  </rule>
</ruleset>

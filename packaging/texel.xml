<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="text/x-mlir">
    <comment>MLIR source</comment>
    <sub-class-of type="text/plain"/>
    <glob pattern="*.mlir"/>
  </mime-type>
  <mime-type type="text/x-glsl-compute">
    <comment>GLSL compute shader</comment>
    <sub-class-of type="text/plain"/>
    <glob pattern="*.comp"/>
  </mime-type>
</mime-info>

// RUN: %opt %s --pass-pipeline='builtin.module(texel-select-entry,texel-legalize-host)' | FileCheck %s --implicit-check-not=ceildivui --implicit-check-not=unsigned

// CHECK: arith.divui
// CHECK: arith.remui
// CHECK: arith.select
// CHECK: scf.for
func.func @host(%a: i32, %b: i32) attributes {texel.pipeline} {
  %q = arith.ceildivui %a, %b : i32
  scf.for unsigned %i = %a to %q step %b : i32 {
  }
  return
}

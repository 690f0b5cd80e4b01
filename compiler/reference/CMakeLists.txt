# The machine uses no MLIR, so it is built apart and optimised in full.
add_subdirectory(machine)
texel_mlir_part(reference FOLDERS translator PUBLIC texel_core PRIVATE texel_frontend texel_reference_machine)

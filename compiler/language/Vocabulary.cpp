#include "compiler/language/Vocabulary.h"

#include <algorithm>

namespace texel::language {
namespace {

constexpr Word kSummaries[] = {
#include "compiler/language/Summaries.inc"
};

// clang-format off
constexpr Word kForms[] = {
    {"arith.constant", "|0.0 : f32"},
    {"arith.cmpf", "olt, |%a, %b : f32"},
    {"arith.cmpi", "slt, |%a, %b : index"},
    {"arith.select", "|%condition, %a, %b : f32"},
    {"arith.index_cast", "|%a : index to i32"},
    {"arith.sitofp", "|%a : i32 to f32"},
    {"arith.fptosi", "|%a : f32 to i32"},
    {"cf.assert", "|%condition, \"message\""},
    {"func.call", "@|helper(%a) : (f32) -> f32"},
    {"func.func", "private @|helper(%a: f32) -> f32 {\n  return %a : f32\n}"},
    {"gpu.all_reduce", "add |%a uniform {} : (f32) -> f32"},
    {"gpu.barrier", "|"},
    {"gpu.block_dim", "x|"},
    {"gpu.block_id", "x|"},
    {"gpu.global_id", "x|"},
    {"gpu.grid_dim", "x|"},
    {"gpu.lane_id", "|"},
    {"gpu.launch_func", "@|kernels::@kernel blocks in (%x, %y, %z) threads in (%x, %y, %z) args()"},
    {"gpu.num_subgroups", ": index|"},
    {"gpu.printf", "\"value %f\\n\", |%a : f32"},
    {"gpu.shuffle", "xor |%a, %offset, %width : f32"},
    {"gpu.subgroup_broadcast", "|%a, first_active_lane : f32"},
    {"gpu.subgroup_id", ": index|"},
    {"gpu.subgroup_reduce", "add |%a : (f32) -> f32"},
    {"gpu.subgroup_size", ": index|"},
    {"gpu.thread_id", "x|"},
    {"linalg.fill", "ins(|%value : f32) outs(%dst : !Out)"},
    {"linalg.generic", "{indexing_maps = [affine_map<(y, x) -> (y, x)>, affine_map<(y, x) -> (y, x)>],\n"
                       "                iterator_types = [\"parallel\", \"parallel\"]}\n"
                       "    ins(|%src : !In) outs(%dst : !Out) {\n"
                       "^bb0(%in: vector<4xf32>, %out: vector<4xf32>):\n  linalg.yield %in : vector<4xf32>\n}"},
    {"linalg.index", "|0 : index"},
    {"linalg.transpose", "ins(|%src : !In) outs(%dst : !Out) permutation = [1, 0]"},
    {"linalg.yield", "|%a : f32"},
    {"memref.alloc", "() : memref<|64xf32, #gpu.address_space<workgroup>>"},
    {"memref.alloca", "() : memref<|8xf32>"},
    {"memref.alloca_scope", "{\n  |\n}"},
    {"memref.atomic_rmw", "addi |%value, %counts[%i] : (i32, memref<256xi32>) -> i32"},
    {"memref.cast", "|%src : memref<8xf32> to memref<?xf32>"},
    {"memref.collapse_shape", "|%src [[0, 1]] : memref<4x4xf32> into memref<16xf32>"},
    {"memref.copy", "|%src, %dst : !In to !Out"},
    {"memref.dealloc", "|%image : !In"},
    {"memref.dim", "|%src, %c0 : !In"},
    {"memref.expand_shape", "|%src [[0, 1]] output_shape [4, 4] : memref<16xf32> into memref<4x4xf32>"},
    {"memref.get_global", "@|table : memref<4xf32>"},
    {"memref.global", "\"private\" constant @|table : memref<4xf32> = dense<[0.0, 1.0, 2.0, 3.0]>"},
    {"memref.load", "|%src[%y, %x] : !In"},
    {"memref.memory_space_cast", "|%src : !In to !Wrapped"},
    {"memref.rank", "|%src : !In"},
    {"memref.store", "|%value, %dst[%y, %x] : !Out"},
    {"memref.subview", "|%src[0] [4] [1] : memref<8xf32> to memref<4xf32, strided<[1]>>"},
    {"memref.transpose", "|%src (y, x) -> (x, y) : memref<2x4xf32> to memref<4x2xf32, strided<[1, 4]>>"},
    {"scf.for", "%i = |%c0 to %count step %c1 {\n}"},
    {"scf.if", "|%condition {\n}"},
    {"scf.while", "(%i = |%c0) : (index) -> index {\n  %more = arith.cmpi slt, %i, %count : index\n"
                  "  scf.condition(%more) %i : index\n} do {\n^bb0(%i: index):\n"
                  "  %next = arith.addi %i, %c1 : index\n  scf.yield %next : index\n}"},
    {"tensor.extract", "|%table[%i] : tensor<4xf32>"},
    {"texel.clamp", "|%x, %low, %high : vector<4xf32>, f32"},
    {"texel.extract_bits", "|%x, %offset, %count : i32"},
    {"texel.fetch", "|%src[%y, %x] level %level : !In"},
    {"texel.gather", "|%src, %uv component 0 : !In"},
    {"texel.insert_bits", "|%x, %bits, %offset, %count : i32"},
    {"texel.level", "|%chain, %level : !In"},
    {"texel.matmul", "|%m, %v : vector<4x4xf32>, vector<4xf32>"},
    {"texel.mix", "|%a, %b, %t : vector<4xf32>, f32"},
    {"texel.pack", "|%color to rgba8 : vector<4xf32>"},
    {"texel.quad_swap", "horizontal |%x : f32"},
    {"texel.sample", "|%src, %uv : !In"},
    {"texel.size", "|%src, 0 level %level : !In"},
    {"texel.smoothstep", "|%low, %high, %x : f32"},
    {"texel.step", "|%edge, %x : f32"},
    {"texel.subgroup_ballot", "|%condition"},
    {"texel.subgroup_scan", "add |%x exclusive : i32"},
    {"texel.subgroup_vote", "any |%condition : i1"},
    {"texel.unpack", "|%word from rgba8 : vector<4xf32>"},
    {"vector.bitcast", "|%a : vector<4xi8> to vector<2xi16>"},
    {"vector.broadcast", "|%a : f32 to vector<4xf32>"},
    {"vector.contract", "{indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>,\n"
                        "  affine_map<(i, j, k) -> (i, j)>], iterator_types = [\"parallel\", \"parallel\", \"reduction\"]}\n"
                        "  |%a, %b, %sum : vector<4x4xf32>, vector<4x4xf32> into vector<4x4xf32>"},
    {"vector.create_mask", "|%count : vector<8xi1>"},
    {"vector.extract", "|%color[0] : f32 from vector<4xf32>"},
    {"vector.extract_strided_slice",
     "|%color {offsets = [0], sizes = [3], strides = [1]} : vector<4xf32> to vector<3xf32>"},
    {"vector.fma", "|%a, %b, %c : vector<4xf32>"},
    {"vector.from_elements", "|%r, %g, %b, %a : vector<4xf32>"},
    {"vector.gather", "|%src[%i][%offsets], %mask, %otherwise\n"
                      "  : memref<?xf32>, vector<8xi32>, vector<8xi1>, vector<8xf32> into vector<8xf32>"},
    {"vector.insert", "|%a, %color[3] : f32 into vector<4xf32>"},
    {"vector.insert_strided_slice",
     "|%rgb, %color {offsets = [0], strides = [1]} : vector<3xf32> into vector<4xf32>"},
    {"vector.load", "|%src[%i] : memref<?xf32>, vector<4xf32>"},
    {"vector.multi_reduction", "<add>, |%rows, %sums [1] : vector<2x4xf32> to vector<2xf32>"},
    {"vector.outerproduct", "|%a, %b : vector<4xf32>, vector<4xf32>"},
    {"vector.reduction", "<add>, |%color : vector<4xf32> into f32"},
    {"vector.shape_cast", "|%a : vector<4xf32> to vector<2x2xf32>"},
    {"vector.shuffle", "|%a, %a [2, 1, 0, 3] : vector<4xf32>, vector<4xf32>"},
    {"vector.step", ": vector<|4xindex>"},
    {"vector.store", "|%value, %dst[%i] : memref<?xf32>, vector<4xf32>"},
    {"vector.to_elements", "|%color : vector<4xf32>"},
    {"vector.transfer_read", "|%src[%y, %x], %padding : memref<?x?xf32>, vector<4x4xf32>"},
    {"vector.transfer_write", "|%tile, %dst[%y, %x] : vector<4x4xf32>, memref<?x?xf32>"},
    {"vector.transpose", "|%a, [1, 0] : vector<2x4xf32> to vector<4x2xf32>"},
};

constexpr Word kAttributes[] = {
    {"texel.image", "The memory space of images. It takes mode, format, edge, kind and filter."},
    {"texel.default", "A parameter's value when none is set."},
    {"texel.range", "The range of a parameter's slider: [low, high]."},
    {"texel.color", "Gives a parameter of 3 or 4 floats a colour picker."},
    {"texel.feed", "Feeds a parameter with \"time\", \"frame\" or \"mouse\"."},
    {"texel.previous", "This memref holds what the named one held after the frame before."},
    {"texel.encodes", "This output holds the blocks of a picture in a compressed format, such as \"bc1\"."},
    {"texel.mips", "Gives an image a full mip chain: generated for an input with one level, and zero in an output or an allocation."},
    {"texel.coherent", "Other invocations see accesses to this memref."},
    {"texel.volatile", "Accesses to this memref are never merged or dropped."},
    {"texel.binding", "Where a memref, or a parameter's uniform block, is bound: [set, binding]."},
    {"texel.sampler", "Binds this image's sampler apart from it: with no value, or at [set, binding]."},
    {"texel.block", "The name of the uniform block that holds this parameter."},
    {"texel.offset", "This parameter's first byte, in its block or in the push constants."},
    {"texel.strides", "The bytes between neighbours along each dimension of this parameter."},
    {"texel.constant_id", "This parameter is the specialisation constant of that number."},
    {"texel.grid", "The kernel's grid: an argument's name, or [x, y, z]."},
    {"texel.workgroup", "The size of the kernel's workgroup: [x, y]."},
    {"texel.shader", "Makes the kernel a shader's replacement: its grid is whole workgroups of its texel.workgroup."},
    {"texel.bound_for", "How an engine binds this image: \"fetch\" or \"read\". Another mode gets a note."},
    {"texel.fixed", "This parameter's value is built in, since it sizes an array or the workgroup."},
    {"texel.lanes", "This buffer's last dimension is the lanes of a vector."},
    {"texel.pipeline", "Marks host code that runs kernels."},
};

constexpr Snippet kSnippets[] = {
    {"kernel", "A kernel that copies an image",
     "!In = memref<?x?xvector<4xf32>, #texel.image<edge = clamp>>\n"
     "!Out = memref<?x?xvector<4xf32>, #texel.image<format = rgba8>>\n\n"
     "func.func @kernel(%src: !In, %dst: !Out) {\n  %x = gpu.global_id x\n  %y = gpu.global_id y\n"
     "  %color = memref.load %src[%y, %x] : !In\n  |memref.store %color, %dst[%y, %x] : !Out\n  return\n}"},
    {"ids", "This invocation's x and y", "%x = gpu.global_id x\n%y = gpu.global_id y|"},
    {"image", "The type of an image", "!|Image = memref<?x?xvector<4xf32>, #texel.image<edge = clamp>>"},
    {"for", "A loop that carries a sum",
     "%sum = scf.for %i = |%c0 to %count step %c1 iter_args(%total = %zero) -> (f32) {\n"
     "  %next = arith.addf %total, %total : f32\n  scf.yield %next : f32\n}"},
    {"if", "A choice between two values",
     "%chosen = scf.if |%condition -> (f32) {\n  scf.yield %a : f32\n} else {\n  scf.yield %b : f32\n}"},
    {"return", "Ends the function", "return|"},
};
// clang-format on

constexpr std::string_view kTypes[] = {"f32",
                                       "vector<4xf32>",
                                       "vector<3xf32>",
                                       "vector<2xf32>",
                                       "index",
                                       "i32",
                                       "i1",
                                       "i8",
                                       "i16",
                                       "i64",
                                       "f16",
                                       "bf16",
                                       "f64",
                                       "vector<4xi32>",
                                       "vector<2xi32>",
                                       "vector<4xf16>",
                                       "memref<?xf32>"};

} // namespace

std::span<const Word> operationSummaries() { return kSummaries; }
std::span<const Word> operationForms() { return kForms; }
std::span<const Word> attributeMeanings() { return kAttributes; }
std::span<const std::string_view> commonTypes() { return kTypes; }
std::span<const Snippet> snippets() { return kSnippets; }

std::string_view lookUp(std::span<const Word> words, std::string_view name) {
  auto found = std::ranges::find(words, name, &Word::name);
  return found == words.end() ? std::string_view() : found->text;
}

bool isOffered(std::string_view operation) {
  constexpr std::string_view kWhole[] = {"affine", "arith", "cf", "index", "math", "scf", "texel"};
  return std::ranges::count(kWhole, operation.substr(0, operation.find('.'))) != 0 ||
         !lookUp(kForms, operation).empty();
}

} // namespace texel::language

#include "ReleasedHeaders.h"
#include "scale.hpp"

#include <cstdio>

int main(int, char **argv) {
  using namespace texel;
  CompileRequest request{{argv[1], normalizeText(readFile(argv[1]))},
                         parseChoices("--kernel scale --workgroup 4x2"),
                         targetNamed("android-2022")};
  Program program = wire::decode<Program>(wire::encode(compile(request)));
  const Shader &shader = program.kernels.at(0).shader;
  std::printf("%s %08x %s %s\n", program.signature.name.c_str(), shader.spirv.at(0),
              toString(shader.workgroup).c_str(), cat(program.signature.arguments.at(1).format).c_str());
  bool hasHeader = cppHeader(program, {"mine"}).find("mine") != std::string::npos;
  return hasHeader && std::size(kernels::scale::kKernels) == 1 ? 0 : 1;
}

// What passes hand on to each other. Each attribute holds one of the plain structs of compiler/core or State.h,
// and prints the fields that differ from their defaults: `#texel.launch<grid = <argument = 1>, block = [1, 4, 1]>`.
include "compiler/dialect/TexelBase.td"

class Texel_StateAttr<string name, string type, string attrMnemonic, string what> : AttrDef<Texel_Dialect, name> {
  let mnemonic = attrMnemonic;
  let summary = what;
  let parameters = (ins AttrParameter<"::texel::" # type, "", "const ::texel::" # type # " &">:$value);
  let hasCustomAssemblyFormat = 1;
}

// On a module.
def Texel_ChoicesAttr : Texel_StateAttr<"Choices", "Choices", "choices", "The user's choices">;
def Texel_TargetAttr : Texel_StateAttr<"Target", "Target", "target", "What the code may assume of the device">;
def Texel_RunAttr : Texel_StateAttr<"Run", "RunFacts", "run", "What is known of the coming run">;
def Texel_KernelAttr : Texel_StateAttr<"Kernel", "Kernel", "kernel", "The interface and the decisions so far">;
def Texel_NoteAttr : Texel_StateAttr<"Note", "Note", "note", "Something that a pass decided, and why">;

// On a function.
def Texel_LaunchAttr : Texel_StateAttr<"Launch", "Launch", "launch", "How a kernel is launched">;
def Texel_SignatureAttr : Texel_StateAttr<"Signature", "Signature", "signature", "What a whole program takes">;
def Texel_PrintAttr : Texel_StateAttr<"Print", "PrintSite", "print", "Something that host code prints">;

// On an argument that a pass appended, or on an allocation of host code.
def Texel_FieldAttr : Texel_StateAttr<"Field", "Field", "field", "A value that the host passes, and its place">;
def Texel_RoleAttr : Texel_StateAttr<"Role", "BindingRole", "role", "What a buffer of the runtime's holds">;
def Texel_MemoryAttr : Texel_StateAttr<"Memory", "Argument", "memory", "An intermediate of the program">;

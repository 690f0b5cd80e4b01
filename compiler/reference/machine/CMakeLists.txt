texel_part(reference_machine PUBLIC texel_core PCH <algorithm> <cmath> <map> <memory> <set> <string> <variant> <vector>)

texel_part(core PCH <algorithm> <map> <set> <span> <string> <variant> <vector>)

#version 450
// Every way to leave a loop, a switch or a function early.
layout(local_size_x = 16) in;
layout(binding = 0) readonly buffer In { int values[]; };
layout(binding = 1) writeonly buffer Out { ivec4 results[]; };

int total = 3;

int firstAbove(int from, int limit, out int looked) {
    looked = 0;
    for (int i = from; i < from + 9; ++i) {
        looked++;
        if (i % 3 == 1)
            continue;
        for (int j = 0; j < 3; j++)
            if (values[(i + j) & 255] > limit)
                return i * 4 + j;
    }
    return -1;
}

bool counts(inout int n) {
    total += n++;
    return (n & 1) == 0;
}

void main() {
    int id = int(gl_GlobalInvocationID.x);
    int v = values[id & 255];
    int looked;
    int found = firstAbove(id, 6, looked);
    int chosen = 0;
    for (int round = 0; round < 4; round++) {
        switch ((v + round) % 6) {
        case 0: chosen += 1;
        case 1: chosen += 10; break;
        case 2: continue;
        default: chosen += 100;
        case 5:
            if (looked > 2)
                break;
            chosen += 1000;
        }
        chosen *= 2;
    }
    int n = v;
    while (n < 12 && (counts(n) || counts(n)))
        if (total > 30)
            break;
    results[id] = ivec4(found, looked, chosen, v > 3 ? total : -n);
}

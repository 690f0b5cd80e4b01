#version 450
// Each kind of image, and each way to read one.
layout(local_size_x = 8, local_size_y = 4) in;
layout(binding = 0) uniform sampler2D picture;
layout(binding = 1) uniform texture2DArray layers;
layout(binding = 2) uniform sampler apart;
layout(binding = 3) uniform usampler2D labels;
layout(binding = 4, rg32f) uniform readonly image3D volume;
layout(binding = 5) uniform sampler1D ramp;
layout(binding = 6, rgba32f) uniform writeonly image2D result;

vec4 around(sampler2D source, ivec2 at) {
    return texelFetchOffset(source, clamp(at, ivec2(0), textureSize(source, 0) - 2), 0, ivec2(1, 0));
}

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    vec2 uv = (vec2(at) + 0.5) / vec2(imageSize(result));
    vec4 sum = textureLod(picture, uv, 0.0) + around(picture, at) + textureGather(picture, uv + 0.01, 2);
    sum += textureLodOffset(sampler2DArray(layers, apart), vec3(uv, at.x % 6), 0.0, ivec2(-1, 2));
    sum += vec4(texelFetch(labels, at, 0)) + imageLoad(volume, ivec3(at, at.y % 6)) + texelFetch(ramp, at.x, 0);
    imageStore(result, at, sum);
}

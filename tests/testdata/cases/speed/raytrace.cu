// Rays bounce among spheres, planes and discs, which are a tagged union.
// The twin of raytrace.go.
#include "bench.h"

#include <vector>

constexpr int BOUNCES = 4;
constexpr float NEAREST = 1e-2f, NOTHING = 1e30f;

struct Vec3 {
    float x, y, z;

    __device__ Vec3 add(Vec3 b) const { return {x + b.x, y + b.y, z + b.z}; }
    __device__ Vec3 sub(Vec3 b) const { return {x - b.x, y - b.y, z - b.z}; }
    __device__ Vec3 scale(float s) const { return {x * s, y * s, z * s}; }
    __device__ float dot(Vec3 b) const { return x * b.x + y * b.y + z * b.z; }
    __device__ Vec3 unit() const { return scale(1 / sqrtf(dot(*this))); }
};

struct Ray {
    Vec3 from, along;
};

struct Sphere {
    Vec3 center;
    float radius;

    __device__ float hit(Ray r) const {
        Vec3 to = center.sub(r.from);
        float b = to.dot(r.along), square = b * b - to.dot(to) + radius * radius;
        return square > 0 ? b - sqrtf(square) : -1;
    }
};

struct Plane {
    Vec3 up;
    float height;

    __device__ float hit(Ray r) const { return (height - up.dot(r.from)) / up.dot(r.along); }
};

struct Disc {
    Vec3 center, up;
    float radius;

    __device__ float hit(Ray r) const {
        float t = up.dot(center.sub(r.from)) / up.dot(r.along);
        Vec3 off = r.from.add(r.along.scale(t)).sub(center);
        return off.dot(off) < radius * radius ? t : -1;
    }
};

struct Shape {
    enum Kind { SPHERE, PLANE, DISC } kind;
    union {
        Sphere sphere;
        Plane plane;
        Disc disc;
    };

    __device__ float hit(Ray r) const {
        switch (kind) {
        case SPHERE: return sphere.hit(r);
        case PLANE: return plane.hit(r);
        default: return disc.hit(r);
        }
    }

    __device__ Vec3 normal(Vec3 at) const {
        switch (kind) {
        case SPHERE: return at.sub(sphere.center).scale(1 / sphere.radius);
        case PLANE: return plane.up;
        default: return disc.up;
        }
    }
};

__global__ void render(float *__restrict__ image, int side, const Shape *__restrict__ shapes, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= side * side) return;
    Ray ray = {{0, 0, 0}, Vec3{(float)(i % side) / side - 0.5f, (float)(i / side) / side - 0.5f, 1}.unit()};
    float light = 0, weight = 1;
    for (int bounce = 0; bounce < BOUNCES; bounce++) {
        int first = -1;
        float distance = NOTHING;
        for (int j = 0; j < n; j++) {
            float t = shapes[j].hit(ray);
            if (t > NEAREST && t < distance) first = j, distance = t;
        }
        if (first < 0) break;
        ray.from = ray.from.add(ray.along.scale(distance));
        Vec3 normal = shapes[first].normal(ray.from);
        ray.along = ray.along.sub(normal.scale(2 * normal.dot(ray.along)));
        light += weight * (1 + normal.y);
        weight *= 0.125f;
    }
    image[i] = light;
}

std::vector<Shape> scene(int n) {
    std::vector<Shape> shapes(n);
    shapes[0].kind = shapes[1].kind = Shape::PLANE;
    shapes[0].plane = {{0, 1, 0}, -4};
    shapes[1].plane = {{0, 0, -1}, -24};
    for (int i = 2; i < n; i++) {
        Vec3 center = {uniform(1, i, -6, 6), uniform(2, i, -3, 6), uniform(3, i, 10, 20)};
        float radius = uniform(4, i, 0.3f, 0.9f);
        shapes[i].kind = hash(5, i) % 3 == 0 ? Shape::DISC : Shape::SPHERE;
        if (shapes[i].kind == Shape::DISC) {
            shapes[i].disc = {center, {0, 0.6f, -0.8f}, radius};
        } else {
            shapes[i].sphere = {center, radius};
        }
    }
    return shapes;
}

int main(int argc, char **argv) {
    int side = 4096, n = 128;
    if (isSmall(argc, argv)) side = 24, n = 24;
    Shape *shapes = alloc<Shape>(n);
    cudaMemcpy(shapes, scene(n).data(), n * sizeof(Shape), cudaMemcpyHostToDevice);
    float *image = alloc<float>(side * side);
    float ms = bestTime([&] { render<<<cover(side * side, 256), 256>>>(image, side, shapes, n); });
    report("raytrace", ms, checksum(image, side * side, 0));
}

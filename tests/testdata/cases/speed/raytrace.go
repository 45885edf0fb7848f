// Rays bounce among spheres, planes and discs, which the host has put in a slice of an interface type.
// The twin of raytrace.cu, which has a tagged union.
package main

import (
	"fmt"
	"gpu"
	"math"
	"os"
)

const (
	bounces = 4
	nearest = 1e-2
	nothing = 1e30
)

type Vec3 struct{ X, Y, Z float32 }

func (a Vec3) Add(b Vec3) Vec3      { return Vec3{a.X + b.X, a.Y + b.Y, a.Z + b.Z} }
func (a Vec3) Sub(b Vec3) Vec3      { return Vec3{a.X - b.X, a.Y - b.Y, a.Z - b.Z} }
func (a Vec3) Scale(s float32) Vec3 { return Vec3{a.X * s, a.Y * s, a.Z * s} }
func (a Vec3) Dot(b Vec3) float32   { return a.X*b.X + a.Y*b.Y + a.Z*b.Z }
func (a Vec3) Unit() Vec3           { return a.Scale(1 / sqrt(a.Dot(a))) }

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

type Ray struct{ From, Along Vec3 }

type Shape interface {
	// Hit returns how far along the ray the shape is, or a number below nearest.
	Hit(Ray) float32
	Normal(at Vec3) Vec3
}

type Sphere struct {
	Center Vec3
	Radius float32
}

func (s Sphere) Hit(r Ray) float32 {
	to := s.Center.Sub(r.From)
	b := to.Dot(r.Along)
	if square := b*b - to.Dot(to) + s.Radius*s.Radius; square > 0 {
		return b - sqrt(square)
	}
	return -1
}

func (s Sphere) Normal(at Vec3) Vec3 { return at.Sub(s.Center).Scale(1 / s.Radius) }

type Plane struct {
	Up     Vec3
	Height float32
}

func (p Plane) Hit(r Ray) float32 { return (p.Height - p.Up.Dot(r.From)) / p.Up.Dot(r.Along) }
func (p Plane) Normal(Vec3) Vec3  { return p.Up }

type Disc struct {
	Center, Up Vec3
	Radius     float32
}

func (d Disc) Hit(r Ray) float32 {
	t := d.Up.Dot(d.Center.Sub(r.From)) / d.Up.Dot(r.Along)
	if off := r.From.Add(r.Along.Scale(t)).Sub(d.Center); off.Dot(off) < d.Radius*d.Radius {
		return t
	}
	return -1
}

func (d Disc) Normal(Vec3) Vec3 { return d.Up }

func render(image []float32, side int, shapes []Shape) {
	i := gpu.GlobalIdx().X
	if i >= len(image) {
		return
	}
	ray := Ray{Along: Vec3{float32(i%side)/float32(side) - 0.5, float32(i/side)/float32(side) - 0.5, 1}.Unit()}
	light, weight := float32(0), float32(1)
	for range bounces {
		var first Shape
		distance := float32(nothing)
		for _, shape := range shapes {
			if t := shape.Hit(ray); t > nearest && t < distance {
				first, distance = shape, t
			}
		}
		if first == nil {
			break
		}
		ray.From = ray.From.Add(ray.Along.Scale(distance))
		normal := first.Normal(ray.From)
		ray.Along = ray.Along.Sub(normal.Scale(2 * normal.Dot(ray.Along)))
		light += weight * (1 + normal.Y)
		weight *= 0.125
	}
	image[i] = light
}

func scene(n int) []Shape {
	shapes := []Shape{Plane{Vec3{0, 1, 0}, -4}, Plane{Vec3{0, 0, -1}, -24}}
	for i := len(shapes); i < n; i++ {
		center := Vec3{uniform(1, i, -6, 6), uniform(2, i, -3, 6), uniform(3, i, 10, 20)}
		if radius := uniform(4, i, 0.3, 0.9); hash(5, i)%3 == 0 {
			shapes = append(shapes, Disc{center, Vec3{0, 0.6, -0.8}, radius})
		} else {
			shapes = append(shapes, Sphere{center, radius})
		}
	}
	return shapes
}

func main() {
	side, shapes := 4096, scene(128)
	if len(os.Args) > 1 && os.Args[1] == "small" {
		side, shapes = 24, scene(24)
	}
	image := gpu.Alloc[float32](side * side)
	ms := bestTime(func() { gpu.Launch(render, gpu.Cover(side*side).Block(256), image, side, shapes) })
	fmt.Printf("raytrace %.4f %.9g\n", ms, checksum(image))
}

// hash returns the i'th number of the pseudo-random sequence that seed names.
func hash(seed, i int) uint32 {
	x := uint32(i) + uint32(seed)*0x9e3779b9
	x = (x ^ x>>16) * 0x7feb352d
	x = (x ^ x>>15) * 0x846ca68b
	return x ^ x>>16
}

// uniform is hash scaled to [lo, hi).
func uniform(seed, i int, lo, hi float32) float32 {
	return lo + (hi-lo)*(float32(hash(seed, i)>>8)/(1<<24))
}

func weigh(a []float32, partial []float64) {
	t := gpu.GlobalIdx().X
	sum := 0.0
	for i := t; i < len(a); i += len(partial) {
		sum += float64(uniform(0, i, 0, 1)) * float64(a[i])
	}
	partial[t] = sum
}

// checksum sums a with pseudo-random weights. They are positive, since a ray that grazes
// a shape may be rounded another way.
func checksum(a *gpu.Array[float32]) float64 {
	partial := make([]float64, 1024)
	gpu.Launch(weigh, gpu.Grid(8).Block(128), a, partial)
	sum := 0.0
	for _, p := range partial {
		sum += p
	}
	return sum
}

// bestTime warms up once and returns the shortest of five runs, in milliseconds.
func bestTime(launch func()) float64 {
	launch()
	gpu.Sync()
	best := gpu.Time(launch)
	for range 4 {
		best = min(best, gpu.Time(launch))
	}
	return best.Seconds() * 1000
}

package geometry

// Tiles asks for that many threads on each axis, and reports whether every device has such a grid.
func Tiles(threads []int) (r Request, fits bool) {
	const maxBlocksYZ = 65535
	r = Request{Grid: NewDims(threads), Cover: true}
	block := pickBlock(r.Grid.size, UsualBlock)
	return r, r.Grid.size[1] <= maxBlocksYZ*block[1] && r.Grid.size[2] <= maxBlocksYZ*block[2]
}

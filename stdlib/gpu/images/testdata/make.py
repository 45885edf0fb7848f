# Writes the files beside it, so that the tests compare with another library.
from PIL import Image

Image.frombytes("RGBA", (2, 1), bytes([255, 0, 0, 255, 10, 20, 30, 0])).save("alpha.png")
indexed = Image.frombytes("P", (2, 1), bytes([0, 1]))
indexed.putpalette([255, 0, 0, 10, 20, 30])
indexed.save("palette.png", transparency=1)
Image.frombytes("I;16", (1, 2), (1000).to_bytes(2, "little") + b"\xff\xff").save("deep.png")
Image.new("L", (1, 1), 200).save("grey.jpg", quality=100)

# The same, but claiming 65,000 by 65,000 pixels.
with open("grey.jpg", "rb") as small, open("huge.jpg", "wb") as huge:
    huge.write(small.read().replace(b"\x08\x00\x01\x00\x01", b"\x08\xfd\xe8\xfd\xe8"))

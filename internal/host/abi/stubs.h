// STUBS4096(0) repeats STUB(i) for each i below stubCount.
#define STUBS8(i) STUB(8*(i)+0); STUB(8*(i)+1); STUB(8*(i)+2); STUB(8*(i)+3); STUB(8*(i)+4); STUB(8*(i)+5); STUB(8*(i)+6); STUB(8*(i)+7)
#define STUBS64(i) STUBS8(8*(i)+0); STUBS8(8*(i)+1); STUBS8(8*(i)+2); STUBS8(8*(i)+3); STUBS8(8*(i)+4); STUBS8(8*(i)+5); STUBS8(8*(i)+6); STUBS8(8*(i)+7)
#define STUBS512(i) STUBS64(8*(i)+0); STUBS64(8*(i)+1); STUBS64(8*(i)+2); STUBS64(8*(i)+3); STUBS64(8*(i)+4); STUBS64(8*(i)+5); STUBS64(8*(i)+6); STUBS64(8*(i)+7)
#define STUBS4096(i) STUBS512(8*(i)+0); STUBS512(8*(i)+1); STUBS512(8*(i)+2); STUBS512(8*(i)+3); STUBS512(8*(i)+4); STUBS512(8*(i)+5); STUBS512(8*(i)+6); STUBS512(8*(i)+7)

// Where the data comes from. A source has one method: `read(name)`, a promise of a part's bytes.
// The part called "manifest" names all the others.

export class EmbeddedSource {
  async read(name) {
    const text = atob(document.getElementById(`part:${name}`).textContent);
    const packed = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
    const stream = new Response(packed).body.pipeThrough(new DecompressionStream("deflate"));
    return new Uint8Array(await new Response(stream).arrayBuffer());
  }
}

export function parseJson(bytes) {
  return JSON.parse(new TextDecoder().decode(bytes));
}

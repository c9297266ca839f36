// Fills a file field in a remote browser, which cannot read the files of wma's machine.

/* exported give */

/**
 * @this {HTMLInputElement}
 * @param {{name: string, type: string, base64: string}[]} files
 */
function give(files) {
  const transfer = new DataTransfer();
  for (const { name, type, base64 } of files) {
    const text = atob(base64);
    const bytes = new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
    transfer.items.add(new File([bytes], name, { type }));
  }
  this.files = transfer.files;
  this.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  this.dispatchEvent(new Event("change", { bubbles: true }));
}

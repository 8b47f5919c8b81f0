// The worker that holds the panes' real sockets, and passes their traffic through a pipe each way.
// On the page's own thread, drawing four games would make every timer late.

import { Pipe } from './pipe';
import type { Conditions } from './pipe';

/** Sent to the worker, with the port on which `Order`s and `Report`s then travel. */
export interface Dial {
  readonly address: string;
  readonly conditions: Conditions;
}

export type Order =
  | { readonly is: 'send'; readonly data: Uint8Array<ArrayBuffer> }
  | { readonly is: 'close' }
  | { readonly is: 'conditions'; readonly conditions: Conditions };

export type Report =
  | { readonly is: 'open' | 'close' }
  | { readonly is: 'message'; readonly data: ArrayBuffer }
  | { readonly is: 'stall'; readonly ms: number };

addEventListener('message', (event: MessageEvent<Dial>) => relay(event.data, event.ports[0]));

function relay({ address, conditions }: Dial, port: MessagePort): void {
  const socket = new WebSocket(address);
  socket.binaryType = 'arraybuffer';
  const [up, down] = [new Pipe(), new Pipe()];
  const report = (news: Report): void => port.postMessage(news);

  function carry(pipe: Pipe, arrive: () => void): void {
    const ms = pipe.carry(conditions, arrive);
    if (ms > 0) report({ is: 'stall', ms });
  }

  socket.addEventListener('open', () => carry(down, () => report({ is: 'open' })));
  socket.addEventListener('message', ({ data }) => {
    carry(down, () => report({ is: 'message', data }));
  });
  socket.addEventListener('close', () => carry(down, () => report({ is: 'close' })));

  port.addEventListener('message', ({ data: order }: MessageEvent<Order>) => {
    if (order.is === 'conditions') conditions = order.conditions;
    else if (order.is === 'close') carry(up, () => socket.close());
    else carry(up, () => socket.readyState === WebSocket.OPEN && socket.send(order.data));
  });
  port.start();
}

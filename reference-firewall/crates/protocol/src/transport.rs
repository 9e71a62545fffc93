//! How questions and answers travel: in a gRPC stream, or bare on a Unix socket.
//!
//! On the socket, each message has a four-byte length prefix. An enforcer opens with its `LocalPolicy`,
//! except to a relay. The first answer is `Ready`, or a `Failure` that says why it is not served.

use std::pin::Pin;

use bytes::Bytes;
use prost::Message;
use tokio::net::UnixStream;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tokio_stream::{Stream, StreamExt};
use tokio_util::codec::LengthDelimitedCodec;
use tonic::Streaming;

use crate::rpc::MAX_MESSAGE_BYTES;

/// It ends at the first fault of any kind.
pub type Incoming<M> = Pin<Box<dyn Stream<Item = M> + Send>>;

pub fn from_grpc<M: Send + 'static>(stream: Streaming<M>) -> Incoming<M> {
    Box::pin(stream.map_while(Result::ok).fuse())
}

/// Sends `outgoing` in the background, and shuts that side of the socket after the last.
pub fn over_socket<In: Message + Default + 'static>(
    socket: UnixStream,
    outgoing: mpsc::Receiver<impl Message + 'static>,
) -> Incoming<In> {
    let mut codec = LengthDelimitedCodec::builder();
    codec.max_frame_length(MAX_MESSAGE_BYTES);
    let (reader, writer) = socket.into_split();
    let encoded = ReceiverStream::new(outgoing).map(|it| Ok(Bytes::from(it.encode_to_vec())));
    tokio::spawn(futures_util::StreamExt::forward(encoded, codec.new_write(writer)));
    Box::pin(codec.new_read(reader).map_while(|read| In::decode(read.ok()?.freeze()).ok()).fuse())
}

"""Small files in the formats that can be imported."""

EDGAR_SET = """\
name: halls
default:
  doorMode: !OverlapMode
    doorLength: 1
    cornerDistance: 2
roomDescriptions:
  square: {shape: [[0,0], [0,7], [7,7], [7,0]]}
  oblong: {shape: [[0,0], [0,9], [6,9], [6,0]]}
"""
EDGAR_MAP = """\
roomsRange: {from: 3, to: 6}
passages: [[3,4], [4,5], [5,6]]
defaultRoomShapes:
  - setName: halls
rooms:
  [3, 6]:
    roomShapes:
      - {setName: halls, roomDescriptionName: oblong, scale: [2,1],
         probability: 3, normalizeProbabilities: false}
customRoomDescriptionsSet:
  roomDescriptions:
    link:
      shape: [[0,0], [0,2], [1,2], [1,0]]
      doorMode: !SpecificPositionsMode
        doorPositions: [[[0,0], [1,0]], [[0,2], [1,2]]]
corridors:
  offsets: [2]
  corridorShapes:
    - rotate: false
"""
# A pipe runs west to east, and an elbow from north to east.
TILE_SET = """<set>
<tiles>
  <tile name="blank" weight="2"/> <tile name="pipe" symmetry="I" weight="0.5"/>
  <tile name="elbow" symmetry="L"/> <tile name="flag" symmetry="F"/>
</tiles>
<neighbors>
  <neighbor left="blank" right="blank"/> <neighbor left="pipe" right="pipe"/>
  <neighbor left="blank" right="pipe 1"/> <neighbor left="elbow" right="pipe"/>
  <neighbor left="blank" right="elbow"/> <neighbor left="flag 5" right="blank"/>
</neighbors>
<subsets><subset name="Plain"><tile name="blank"/><tile name="pipe"/></subset></subsets>
</set>"""
